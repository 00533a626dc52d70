import { passes, type CheckOptions, type Outcome } from "../check/outcome.js";
import { SolverUnavailable } from "../core/solver-unavailable.js";
import type { IntrinsicFlags } from "../nir/spec/intrinsics/flags.js";
import { InputError } from "../nir/tree/input-error.js";
import { recently } from "../nir/tree/recent.js";
import { seal } from "../nir/tree/sealed.js";
import type { Shader } from "../nir/tree/types.js";
import { gap, type Finding } from "./result.js";
import type { Origin } from "./provenance.js";

export type Check = (before: Shader, after: Shader, options: CheckOptions) => Promise<Outcome>;

/** A shader that is made only when it is needed. With `origin`, it is `text` parsed. */
export interface Side {
  shader(): Shader;
  text?: string;
  origin?: Origin;
}

export const isDump = (side: Side): boolean => side.text !== undefined && side.origin !== undefined;

/** What a source may know about a pair. */
export type Circumstances = Pick<
  CheckOptions,
  "assume" | "linked" | "together" | "findsLinking" | "isSeparable" | "neutral" | "isOneOfMany"
>;

export interface Pair extends Circumstances {
  before: Side;
  after: Side;
  /** Overrides those of the judge. */
  intrinsics?: IntrinsicFlags;
  /** All the stages of the program that it was linked in. */
  program?: [before: Side, after: Side][];
  /** Dumps that both sides were compiled from, the earliest first. */
  sources?: Side[];
}

/** Checks a pair, here or in a worker. It never rejects: a failure costs one finding, not the run. */
export type Judge = (pair: Pair) => Promise<Finding>;

export interface JudgeOptions extends Pick<CheckOptions, "seed" | "solver" | "intrinsics"> {
  /** Stands in for the checker. */
  check?: Check;
  /** Does the checking instead, as a worker pool does; the other options are then its business. */
  judge?: Judge;
}

const shaders = new WeakMap<Side, Shader>();
/** Text can be parsed again, so it need not be kept for long. */
const parsed = recently((side: Side) => seal({ ...side.shader() }));

/** A dump is the newer side of one step and the older side of the next, and is parsed once for both. */
export function shaderOf(side: Side): Shader {
  if (side.origin) return parsed(side);
  let shader = shaders.get(side);
  if (!shader) shaders.set(side, (shader = side.shader()));
  return shader;
}

/** So many stages of a pipeline may take turns in a log. */
const TWINS_KEPT = 3;

/**
 * A pass that changes nothing prints its dump again, so a step often starts from the text that an earlier one ended in.
 * That dump is parsed and lowered already. Its lines are others, but a proof names none.
 */
class Twins {
  private readonly latest: Side[] = [];

  /** An earlier newer side that can stand in for this pair's older one. */
  next({ before, after, program, sources, neutral }: Pair): Side | undefined {
    if (!isDump(before) || !isDump(after) || program || sources || neutral) return undefined;
    const twin = this.latest.find(({ text }) => text === before.text);
    if (this.latest.unshift(after) > TWINS_KEPT) this.latest.pop();
    return twin === before ? undefined : twin;
  }
}

export function findingFor(error: unknown): Finding {
  if (error instanceof InputError) return gap("malformed", error.message);
  if (error instanceof SolverUnavailable) return gap("crashed", error.message);
  return gap("crashed", `internal error: ${messageOf(error)}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Each `import` resolves its module anew. */
let checker: Promise<{ check: Check }> | undefined;

/** Checks one pair at a time, in the order asked, so that the solver never has two callers. */
export function judgeFor({ judge, check, seed, solver, intrinsics: usual }: JudgeOptions): Judge {
  if (judge) return judge;
  let last: Promise<unknown> = Promise.resolve();
  // A stand-in may edit what it is given, so it gets nothing sealed.
  const given = (side: Side): Shader => (check ? structuredClone(shaderOf(side)) : shaderOf(side));
  const checkPair = async ({
    before,
    after,
    intrinsics = usual,
    program,
    sources,
    ...known
  }: Pair & Pick<CheckOptions, "onlyProves">): Promise<Finding> => {
    try {
      const decide = check ?? (await (checker ??= import("../check/check.js"))).check;
      return await decide(given(before), given(after), {
        seed,
        solver,
        ...known,
        intrinsics,
        sources: sources && (() => sources.map(given)),
        program: program && (() => program.map(([a, b]) => [given(a), given(b)])),
      });
    } catch (error) {
      return findingFor(error);
    }
  };
  const twins = new Twins();
  const checkFromTwin = async (pair: Pair): Promise<Finding> => {
    const twin = check ? undefined : twins.next(pair);
    const proof = twin && (await checkPair({ ...pair, before: twin, onlyProves: true }));
    return proof && passes(proof) ? proof : checkPair(pair);
  };
  return (pair) => {
    const finding = last.then(() => checkFromTwin(pair));
    last = finding;
    return finding;
  };
}
