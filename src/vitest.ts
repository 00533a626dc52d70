// Importing this file adds nirvet's matchers to vitest's `expect`. docs/library.md describes them.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { expect } from "vitest";
import { check } from "./check/check.js";
import type { CheckOptions, Outcome } from "./check/outcome.js";
import type { Shader } from "./nir/tree/types.js";
import { statusOf } from "./series/result.js";
import { FIRST_LINE, readSnapshot, writeSnapshot } from "./series/snapshot-files.js";
import { parseShader } from "./nir/syntax/parse.js";
import { printShader } from "./nir/syntax/print.js";

/** A shader, or the text of a dump. */
export type ShaderLike = Shader | string;

declare module "vitest" {
  // eslint-disable-next-line @typescript-eslint/no-explicit-any, @typescript-eslint/no-unused-vars -- must match vitest's own
  interface Matchers<T = any> {
    /** The shader does only what `before` was allowed to do. */
    toRefineShader(before: ShaderLike, options?: CheckOptions): Promise<void>;
    /** Each shader refines the other. */
    toBeEquivalentShader(other: ShaderLike, options?: CheckOptions): Promise<void>;
    /** The shader refines the one recorded in a file, whose path is relative to the test's. */
    toMatchShaderSnapshot(file: string, options?: CheckOptions): Promise<void>;
  }
}

interface MatcherResult {
  pass: boolean;
  message(): string;
}

interface Context {
  isNot?: boolean;
  testPath?: string;
  /** Vitest sets this to `all` under --update, to `none` in CI, and otherwise to `new`. */
  snapshotState?: unknown;
}

function toShader(shader: ShaderLike): Shader {
  return typeof shader === "string" ? parseShader(shader) : shader;
}

function describe({ verdict, reason, counterexample }: Outcome): string {
  const lines = [`${verdict}: ${reason}`];
  if (counterexample) {
    const { inputs, observable, before, after } = counterexample;
    lines.push(...inputs.map(({ name, bits, value }) => `  ${name} = ${bits} (${value})`));
    lines.push(`  ${observable}: ${before} before, ${after} after`);
  }
  return lines.join("\n");
}

/** An `unknown` fails the assertion even under `.not`: it shows neither that the shaders agree nor that they differ. */
function conclude({ isNot }: Context, claim: string, outcomes: Outcome[]): MatcherResult {
  const withStatus = (status: string): Outcome | undefined => outcomes.find((it) => statusOf(it.verdict) === status);
  const outcome = withStatus("unexpected") ?? withStatus("undecided") ?? outcomes[0];
  return {
    pass: outcome.verdict === "unknown" ? Boolean(isNot) : statusOf(outcome.verdict) === "preserved",
    message: () => `expected the shader ${isNot ? "not " : ""}to ${claim}, but the verdict is ${describe(outcome)}`,
  };
}

async function matchSnapshot(
  context: Context,
  shader: Shader,
  name: string,
  options?: CheckOptions,
): Promise<MatcherResult> {
  if (context.isNot) throw new Error("toMatchShaderSnapshot cannot be used with .not");
  const file = resolve(dirname(context.testPath ?? "."), name);
  const state = context.snapshotState as { snapshotUpdateState?: string; _updateSnapshot?: string } | undefined;
  const update = state?.snapshotUpdateState ?? state?._updateSnapshot ?? "none";
  const text = printShader(shader);

  const exists = existsSync(file);
  const recorded = exists ? await readSnapshot(file) : undefined;
  if (exists && recorded === undefined) throw new Error(`${file} is not a nirvet snapshot, so it is left alone`);
  if (update === "all" || (update === "new" && !exists)) {
    if (text !== recorded) await writeSnapshot(file, text);
    return { pass: true, message: () => "" };
  }
  if (recorded === undefined) return { pass: false, message: () => `${file} is missing, and CI writes no snapshots` };
  const outcome = await check(parseShader(recorded, { file, line: FIRST_LINE }), shader, options);
  return { ...conclude(context, `behave as ${name} records`, [outcome]), ...{ actual: text, expected: recorded } };
}

expect.extend({
  async toRefineShader(after: ShaderLike, before: ShaderLike, options?: CheckOptions) {
    return conclude(this, "refine the other", [await check(toShader(before), toShader(after), options)]);
  },
  async toBeEquivalentShader(received: ShaderLike, other: ShaderLike, options?: CheckOptions) {
    const [a, b] = [toShader(other), toShader(received)];
    return conclude(this, "be equivalent to the other", [await check(a, b, options), await check(b, a, options)]);
  },
  toMatchShaderSnapshot(received: ShaderLike, file: string, options?: CheckOptions) {
    return matchSnapshot(this, toShader(received), file, options);
  },
});
