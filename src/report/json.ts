import { plain } from "./style.js";

const FORMAT = 1;

/** The document that `--json` prints. JSON lets some control characters through, so those are escaped as well. */
export function jsonReport(command: string, body: { results: unknown[] }): string {
  return `${plain(JSON.stringify({ format: FORMAT, command, ...body }))}\n`;
}
