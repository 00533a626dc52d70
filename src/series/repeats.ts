import { createHash } from "node:crypto";
import { recently } from "../nir/tree/recent.js";
import { numberOf } from "./intrinsic-flags.js";
import type { Judge, Pair, Side } from "./judge.js";
import type { Finding } from "./result.js";

const MAX_REMEMBERED = 50_000;

/** The lines at the top of a dump that only say whose shader it is. No proof depends on them. */
const IDENTITY = /^(shader: \w+\n)(?:(?:source_blake3|name|label): [^\n\r\u2028\u2029]*\n)*/;

const digestOf = recently(({ text = "" }: Side): string => {
  const [identity = "", stage = ""] = IDENTITY.exec(text) ?? [];
  return createHash("sha256").update(stage).update(text.slice(identity.length)).digest("base64url").slice(0, 22);
});

/** Undefined unless both sides are plain text, and stand alone. */
function keyOf({
  before,
  after,
  assume,
  linked,
  findsLinking,
  program,
  neutral,
  intrinsics,
}: Pair): string | undefined {
  const isText = (side: Side): boolean => side.text !== undefined && side.origin !== undefined;
  return isText(before) && isText(after) && !assume && !program && !neutral
    ? `${digestOf(before)}${digestOf(after)}${linked ? "+" : ""}${findsLinking ? "?" : ""}${intrinsics ? numberOf(intrinsics) : ""}`
    : undefined;
}

/** The others name lines of a file, or depend on whose shader it is. */
const standsAnywhere = ({ verdict }: Finding): boolean => verdict === "proved" || verdict === "identical";

/** Programs share shaders, which a compiler takes through the same steps each time. One proof serves them all. */
export function provingOnce(judge: Judge): Judge {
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
