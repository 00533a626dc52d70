import type { Dump } from "../nir/logs/log.js";
import { inMiB, MAX_DUMP, MAX_OPEN_SHADERS } from "../nir/syntax/limits.js";
import { parseShader } from "../nir/syntax/parse.js";
import type { Compiled, Failed } from "../series/series.js";

const DAMAGE = {
  torn: "is torn: other output was printed into it",
  cut: "is cut off",
  headless: "is cut off: the log starts inside it",
  unreadable: "cannot be read: this part of the log is binary, packed or in another encoding",
  forgotten: `is no longer held, since over ${MAX_OPEN_SHADERS} other shaders have printed`,
  oversized: `is cut off, or larger than the limit of ${inMiB(MAX_DUMP)}`,
};

export function compiledFrom(dump: Dump, file = dump.file ?? ""): Compiled {
  const { stage, text, line } = dump;
  const origin = { file, line };
  return { kind: "compiled", stage, text, origin, shader: () => parseShader(text, origin) };
}

/** A dump as a revision holds it. */
export function entryFor(dump: Dump): Compiled | Failed {
  const { stage, damage, file = "", line } = dump;
  const origin = { file, line };
  if (!damage) return compiledFrom(dump);
  if (damage === "rejected") {
    const error = /^[ \t]*error: (.{1,200})/m.exec(dump.text)?.[1];
    const reason = `Mesa's own validation failed at ${file}:${line}${error ? `: ${error}` : ""}`;
    return { kind: "failed", stage, origin, reason, isInvalid: true };
  }
  const what = damage === "unreadable" ? "what stands" : "the dump";
  const how = damage === "headless" && line > 1 ? "has lost its start" : DAMAGE[damage];
  return { kind: "failed", stage, origin, reason: `${what} at ${file}:${line} ${how}` };
}
