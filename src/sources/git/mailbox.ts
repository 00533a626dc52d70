import { stat } from "node:fs/promises";
import path from "node:path";
import { InputError } from "../../nir/tree/input-error.js";
import { nameOf, readBytes, STDIN } from "../bytes.js";
import { isMail, isReply, MBOX_SEPARATOR, readMail, splitSubject } from "../mail.js";
import { diffStart } from "../modelled/import/patch.js";
import { unpasted } from "../pasted.js";
import { latestSeries, numberingOf, type Posted } from "../versions.js";
import { filesUnder, matching } from "../walk.js";
import { shortfall } from "./diffstat.js";

export interface MailedPatch extends Posted {
  /** The sender's hash for it, where the mail tells. */
  commit?: string;
  /** The message byte for byte, since a diff need not be text in any one encoding. */
  message: Buffer;
  /** Its commit changes no file. */
  isEmpty?: boolean;
}

export interface Mailbox {
  patches: MailedPatch[];
  /** From a `base-commit:` line. */
  base?: string;
}

/** What `git format-patch` and b4 write, and a maildir. One in a packing that cannot be read is refused. */
const FILES = ["*.{patch,diff,mbox,mbx,eml,cover}{,.gz,.xz,.zst,.bz2,.lz4,.lz,.zip}", "{cur,new}/*"];
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
/** What starts a commit in the output of `git log -p`, with or without `--oneline`. */
const LOGGED_COMMIT = /^(?:commit [\da-f]{7,64}\b|[\da-f]{7,64} .*\r?\n(?=diff --git ))/gm;
const SEPARATOR = new RegExp(`^(?=${MBOX_SEPARATOR.source})`, "m");

/** The latest version of the series in an mbox, a patch or a folder of them, in the order in which it applies. */
export async function readMailbox(source: string): Promise<Mailbox> {
  const found: MailedPatch[] = [];
  const bases = new Map<number, string>();
  for (const place of await filesAt(source)) {
    const [bytes, file] = [await readBytes(place), nameOf(place)];
    let line = 1;
    // Latin-1 maps bytes to characters one to one, so that splitting loses nothing.
    for (const piece of unpasted(bytes.toString("latin1").replace(BYTE_ORDER_MARK, "")).split(SEPARATOR)) {
      const { patch, text, isReply } = await readPiece(piece, file, line);
      line += piece.split("\n").length - 1;
      if (isReply) continue;
      const base = /^base-commit: ([\da-f]{40,64})\s*$/m.exec(text)?.[1];
      if (base) bases.set(patch.version, base);
      if (isPatch(patch, text)) found.push(patch);
      else if (isEmptyCommit(patch, text)) found.push({ ...patch, isEmpty: true });
    }
  }
  if (found.length === 0) throw new InputError("there is no patch here: no message holds a diff", nameOf(source));
  const version = Math.max(...found.map((patch) => patch.version));
  return { patches: latestSeries(found, source), base: bases.get(version) };
}

/** Tells a patch from a cover letter or other mail, and refuses one that is not whole. */
function isPatch({ title, place, commit, file, line }: MailedPatch, text: string): boolean {
  const lines = text.split(/\r?\n/);
  const hasDiff = diffStart(lines) >= 0;
  if (place?.number === 0 || !(hasDiff || commit)) return false;
  const lack = shortfall(lines);
  if (lack) {
    throw new InputError(`"${title}" is cut off: ${lack}. If you edited it, remove the diffstat`, file, line);
  }
  return hasDiff;
}

/** Git's signature shows that a numbered mail without a diff was not just cut off. */
function isEmptyCommit({ place, commit }: MailedPatch, text: string): boolean {
  return commit !== undefined && (place?.number ?? 0) > 0 && /^-- ?\r?\n./m.test(text);
}

async function filesAt(source: string): Promise<string[]> {
  if (source === STDIN) return [source];
  const stats = await stat(source).catch(() => undefined);
  if (!stats) throw new InputError("no such file or folder", source);
  if (!stats.isDirectory()) return [source];
  const present = filesUnder(source, (folder) => folder === "cur" || folder === "new");
  const names = matching(present, FILES);
  if (names.length === 0) throw new InputError("the folder has neither a series.yaml nor patches", source);
  return names.sort((a, b) => a.localeCompare(b, "en", { numeric: true })).map((name) => path.join(source, name));
}

async function readPiece(
  piece: string,
  file: string,
  line: number,
): Promise<{ patch: MailedPatch; text: string; isReply: boolean }> {
  const body = SEPARATOR.exec(piece)?.index === 0 ? piece.slice(piece.indexOf("\n") + 1) : piece;
  if (!isMail(body) && (body.match(LOGGED_COMMIT)?.length ?? 0) > 1) {
    const advice = "give their range, or write them with `git format-patch --stdout`";
    throw new InputError(`this is \`git log\` output with several commits: ${advice}`, file, line);
  }
  const message = Buffer.from(isMail(body) ? body : `From: <nirvet@localhost>\nSubject: patch\n\n${body}`, "latin1");
  const mail = await readMail(message, file, line);
  const { tags, title } = splitSubject(isMail(body) ? mail.subject : path.basename(file));
  const patch = {
    file,
    line,
    title,
    commit: /^From ((?!0+ )[\da-f]{40,64}) /.exec(piece)?.[1],
    message,
    ...numberingOf(tags),
  };
  return { patch, text: mail.text, isReply: isReply(mail.subject, piece) };
}
