import { createHash } from "node:crypto";
import { recently } from "../nir/tree/recent.js";
import { numberOf } from "./intrinsic-flags.js";
import { isDump, type Judge, type Pair, type Side } from "./judge.js";
import type { Finding } from "./result.js";

const MAX_REMEMBERED = 50_000;

/** The lines at the top of a dump that only say whose shader it is. A verdict depends at most on which of them it has. */
const IDENTITY = /^(shader: \w+\n)((?:(?:source_blake3|name|label): [^\n\r\u2028\u2029]*\n)*)/;

const digestOf = recently(({ text = "" }: Side): string => {
  const [whole = "", stage = "", identity = ""] = IDENTITY.exec(text) ?? [];
  const hash = createHash("sha256").update(stage).update(identity.replace(/: .*/g, ""));
  return hash.update(text.slice(whole.length)).digest("base64url").slice(0, 22);
});

/** Undefined unless every side is plain text. */
function keyOf({ before, after, program = [], sources, intrinsics, ...circumstances }: Pair): string | undefined {
  const sides = [before, after, ...program.flat()];
  if (sources || circumstances.neutral || !sides.every(isDump)) return undefined;
  const unchanged = program.map(([older, newer]) => older === newer);
  return `${sides.map(digestOf)} ${JSON.stringify([circumstances, unchanged, intrinsics && numberOf(intrinsics)])}`;
}

/** The others name lines of a file. */
const standsAnywhere = ({ reason, counterexample, gap }: Finding): boolean =>
  !counterexample && !gap && !/\bline \d/.test(reason);

/** Programs share shaders, which a compiler takes through the same steps each time. One verdict serves them all. */
export function judgingOnce(judge: Judge): Judge {
  const known = new Map<string, Promise<Finding | undefined>>();
  return async (pair) => {
    const key = keyOf(pair);
    if (key === undefined) return judge(pair);
    const earlier = known.get(key);
    if (earlier) return (await earlier) ?? judge(pair);
    const finding = judge(pair);
    if (known.size >= MAX_REMEMBERED) known.clear();
    known.set(
      key,
      finding.then((found) => (standsAnywhere(found) ? found : undefined)),
    );
    return finding;
  };
}
