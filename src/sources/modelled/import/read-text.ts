import { isMail, MBOX_SEPARATOR, readMail, splitSubject } from "../../mail.js";
import { unpasted } from "../../pasted.js";
import { changesIn, diffStart, type Patch } from "./patch.js";

/** What starts a message in an mbox, or a commit in the output of `git log`. */
const BOUNDARY = new RegExp(String.raw`^(?=${MBOX_SEPARATOR.source}|commit [\da-f]{40}(?: \(.*\))?$)`, "m");

/** Reads an mbox, a mail, the output of `git log -p`, or a commit copied from a web page. Each may lack a diff. */
export async function patchesIn(text: string, file?: string): Promise<Patch[]> {
  const pieces = unpasted(text).replaceAll("\r\n", "\n").split(BOUNDARY);
  return Promise.all(pieces.filter((piece) => piece.trim() !== "").map((piece) => readPiece(piece, file)));
}

async function readPiece(piece: string, file?: string): Promise<Patch> {
  const hash = /^(?:From|commit) ([\da-f]{40})\b/.exec(piece)?.[1];
  const commit = hash && /[^0]/.test(hash) ? hash : undefined;
  const text = BOUNDARY.exec(piece)?.index === 0 ? piece.slice(piece.indexOf("\n") + 1) : piece;
  const [head] = text.split("\n\n", 1);

  if (isMail(text)) {
    const mail = await readMail(text, file);
    return toPatch(mail.subject, mail.text, { author: mail.author, commit });
  }
  if (piece.startsWith("commit ") && /^Author: /m.test(head)) {
    const [subject, ...rest] = text.slice(head.length).trimStart().split("\n");
    return toPatch(subject, rest.join("\n"), { author: /^Author: +(.*)/m.exec(head)![1], commit });
  }
  const [subject, ...rest] = text.trimStart().split("\n");
  if (diffStart(text.trimStart().split("\n")) === 0) return toPatch("", text, {});
  // A list archive's page names the sender under the subject: `[Name]`, or a name and then an address.
  const byline = rest.join("\n").trimStart();
  const sender =
    /^\[([^\]\n]+)\]\n/.exec(byline)?.[1] ??
    /^(.+)[\n ]+(\S+ at \S+\.\S+)\n/.exec(byline)?.slice(1).join(" <").concat(">");
  return toPatch(subject, rest.join("\n"), { author: sender, commit });
}

/** What the body says of the author and the hash overrides the envelope, which may be a forwarder's or a robot's. */
function toPatch(subject: string, body: string, envelope: Pick<Patch, "author" | "commit">): Patch {
  const lines = body.split("\n");
  const start = diffStart(lines);
  const message = (start < 0 ? lines : lines.slice(0, start)).join("\n");
  const author =
    /^(?:From|Author): +([^<\n]*<.*>)[ \t]*$/m.exec(message)?.[1] ??
    envelope.author ??
    /^[ \t]*Signed-off-by: +(.*)/m.exec(message)?.[1];
  return {
    subject: splitSubject(subject)
      .title.replace(/^\s*Mesa \([^)]*\):/, "")
      .trim(),
    tags: splitSubject(subject).tags,
    author: author ? readAddress(author) : undefined,
    commit: /^Commit: +([\da-f]{40})[ \t]*$/m.exec(message)?.[1] ?? envelope.commit,
    message,
    files: start < 0 ? [] : changesIn(lines.slice(start)),
  };
}

/** Undoes the archives' `name at host`, and their `address (Name)`. */
function readAddress(text: string): string {
  const ordered = text.trim().replace(/^(\S+(?: at |@)\S+) +\((.*)\)$/, "$2 <$1>");
  return ordered.replace(/<(\S+) at (\S+)>/, "<$1@$2>");
}
