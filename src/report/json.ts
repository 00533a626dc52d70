import { plain } from "./style.js";

const FORMAT = 1;

const RESULTS_AT_ONCE = 1000;

/** The document that `--json` prints. JSON lets some control characters through, so those are escaped as well. */
export function jsonReport(command: string, body: { results: unknown[] }): string {
  return [...jsonPieces(command, body)].join("");
}

/** The same in pieces, since a large log's document is as big as everything else in memory together. */
export function* jsonPieces(command: string, body: { results: unknown[] }): Generator<string> {
  let separator = "{";
  for (const [key, value] of Object.entries({ format: FORMAT, command, ...body })) {
    if (value === undefined) continue;
    yield `${separator}"${key}":`;
    separator = ",";
    yield* key === "results" ? listPieces(body.results) : [plain(JSON.stringify(value))];
  }
  yield "}\n";
}

function* listPieces(items: unknown[]): Generator<string> {
  yield "[";
  for (let at = 0; at < items.length; at += RESULTS_AT_ONCE) {
    yield (at > 0 ? "," : "") + plain(JSON.stringify(items.slice(at, at + RESULTS_AT_ONCE)).slice(1, -1));
  }
  yield "]";
}
