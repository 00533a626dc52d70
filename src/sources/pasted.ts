/** Node's own stripper also takes 0x9b, which in a mailbox read as bytes is part of a character. */
// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;]*[mK]/g;

/** Takes off what surrounds a whole series or patch that was pasted: a quote, a fence, colour. Lines keep their numbers. */
export function unpasted(pasted: string): string {
  let text = pasted.includes("\n") ? pasted : pasted.replaceAll("\r", "\n");
  // Codes further inside a line may be a patch's own content.
  if (text.startsWith("\x1b[") || text.includes("\n\x1b[")) text = text.replace(COLOUR, "");
  for (let depth = 0; depth < 8 && text.startsWith(">") && !/\n[^>\r\n]/.test(text); depth++) {
    text = text.replace(/(^|\n)> ?/g, "$1");
  }
  const isFenced = text.startsWith("```") && text.trimEnd().endsWith("\n```");
  return isFenced ? text.slice(text.indexOf("\n"), text.lastIndexOf("```")) : text;
}
