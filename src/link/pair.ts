/** Decodes, binds and lowers the two shaders of a pair. All of these throw `Unsupported`. */
import { isDeepStrictEqual } from "node:util";
import type { Code, Pair, Program } from "../core/program.js";
import { USUAL_READING, type Reading } from "../core/reading.js";
import { lowerCode, lowerProgram, type Job } from "../lower/index.js";
import { Survey } from "../lower/survey.js";
import { decode } from "../nir/decode/index.js";
import { recently } from "../nir/tree/recent.js";
import { perSealedShader } from "../nir/tree/sealed.js";
import type { Shader } from "../nir/tree/types.js";
import { TARGETS, VOCABULARY } from "../targets/index.js";
import { bind, type PairBinding } from "./bind.js";

export const survey = perSealedShader((shader) => new Survey(decode(shader, VOCABULARY)));

/** A dump is the newer side of one step and the older side of the next, and is usually bound alike in both. */
const loweringsOf = recently<Survey, { job: Job; code: Code }[]>(() => []);
const LOWERINGS_KEPT = 3;

/** Most fields are plain values or empty, which is quicker to see than `isDeepStrictEqual` finds it. */
function areFieldsEqual<T extends object>(a: T, b: T): boolean {
  const isEmpty = (value: unknown): boolean => (value instanceof Map || value instanceof Set) && value.size === 0;
  const isEqual = (x: unknown, y: unknown): boolean => x === y || (isEmpty(x) && isEmpty(y)) || isDeepStrictEqual(x, y);
  for (const field in a) if (!isEqual(a[field], b[field])) return false;
  for (const field in b) if (!(field in a)) return false;
  return true;
}

export class BoundPair {
  readonly before: Survey;
  readonly after: Survey;
  readonly binding: PairBinding;

  constructor(
    before: Shader,
    after: Shader,
    readonly reading: Reading = USUAL_READING,
  ) {
    this.before = survey(before);
    this.after = before === after ? this.before : survey(after);
    this.binding = bind(this.before, this.after, reading);
  }

  /** The same two shaders, read in another way. */
  under(change: Partial<Reading>): BoundPair {
    return new BoundPair(this.before.shader.source, this.after.shader.source, { ...this.reading, ...change });
  }

  private job(side: keyof Pair): Job {
    const { before, after, binding, reading } = this;
    return { own: this[side], binding: binding[side], reading, targets: TARGETS, namers: [before, after] };
  }

  program(side: keyof Pair): Program {
    return lowerProgram(this.job(side));
  }

  /** It may come from an earlier pair, so its spaces must not be asked to describe places. */
  code(side: keyof Pair): Code {
    const job = this.job(side);
    const lowerings = loweringsOf(job.own);
    const earlier = lowerings.find(
      ({ job: { reading, binding } }) => areFieldsEqual(reading, job.reading) && areFieldsEqual(binding, job.binding),
    );
    if (earlier) return earlier.code;
    const code = lowerCode(job);
    if (lowerings.unshift({ job, code }) > LOWERINGS_KEPT) lowerings.pop();
    return code;
  }

  programs(): Pair {
    return { before: this.program("before"), after: this.program("after") };
  }

  codes(): Pair<Code> {
    return { before: this.code("before"), after: this.code("after") };
  }
}

export function lowerPair(before: Shader, after: Shader, reading?: Reading): Pair {
  return new BoundPair(before, after, reading).programs();
}

export function lowerAlone(shader: Shader, reading?: Reading): Program {
  return new BoundPair(shader, shader, reading).program("before");
}
