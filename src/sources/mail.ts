import PostalMime from "postal-mime";
import { InputError } from "../nir/tree/input-error.js";

/** The line that starts a message in an mbox. List archives write `name at host`. */
export const MBOX_SEPARATOR = /From \S+(?: at \S+)? +\w{3} \w{3} +\d+ [\d:]+ .*\d{4} *$/;

export interface Mail {
  /** Decoded, with its tags. */
  subject: string;
  author: string;
  /** The body and the attachments, decoded. */
  text: string;
}

export function isMail(text: string): boolean {
  const [head] = text.split(/\r?\n *\r?\n/, 1);
  return /^[\w-]+: /.test(head) && /^Subject: /im.test(head);
}

export async function readMail(message: string | Uint8Array, file?: string, line?: number): Promise<Mail> {
  const mail = await PostalMime.parse(message).catch((error) => {
    throw new InputError(`cannot read this mail: ${error.message}`, file, line);
  });
  const attached = mail.attachments.map(({ content }) =>
    typeof content === "string" ? content : new TextDecoder().decode(content),
  );
  const sender = mail.headers.find(({ key }) => key === "from")?.value ?? "";
  const author = mail.from?.address?.includes("@") ? `${mail.from.name} <${mail.from.address}>`.trim() : sender;
  return { subject: mail.subject ?? "", author, text: [mail.text ?? "", ...attached].join("\n") };
}

/** In characters. The time to find them grows with the square of this. */
const MAX_TAGS = 500;

/** Parts the leading tags, such as `[Mesa-dev] [PATCH v2 3/7]`, from the commit's own subject. */
export function splitSubject(subject: string): { tags: string; title: string } {
  const tags = /^(?:\s*\[[^\]]*(?:PATCH|RFC|-dev|-stable|\d\/\d)[^\]]*\])*/i.exec(subject.slice(0, MAX_TAGS))![0];
  return { tags, title: subject.slice(tags.length).trim() };
}

/** A commit's own title may start with `Re:`. It then follows git's fixed date in `envelope`, or a `[PATCH]` tag. */
export function isReply(subject: string, envelope: string): boolean {
  if (/^From [\da-f]{40,64} Mon Sep 17 00:00:00 2001/.test(envelope)) return false;
  return /^(?:\s*\[(?![^\]]*PATCH)[^\]]*\])*\s*(?:re|aw):/i.test(subject);
}
