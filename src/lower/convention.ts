/**
 * A convention is a way in which a driver uses NIR that the text does not state, such as putting a table's number in
 * the top byte of an index. A target recognises it from the two shaders of a pair, and then lowers some instructions
 * in its own way.
 */
import type { Reg } from "../core/program.js";
import type { TexInstr } from "../nir/decode/form.js";
import type { Call, Values } from "./call.js";
import type { Context } from "./context.js";
import type { Survey } from "./survey.js";

/** `Facts` are plain data. A side without any is lowered as usual. */
export interface Recognition<Facts> {
  readonly before?: Facts;
  readonly after?: Facts;
  /** What is taken for granted, to follow "assuming that". With one, nothing is proved. */
  readonly assumption?: string;
  /** Why the convention is too uncertain for any verdict to pass. */
  readonly doubt?: string;
}

/** Each hook may throw `Unsupported`. `next` lowers as if this convention and those listed before it did not apply. */
export interface Convention<Facts = unknown> {
  readonly name: string;
  /** Runs for every pair of every driver, so it must be quick to give up. */
  recognise(before: Survey, after: Survey): Recognition<Facts> | undefined;
  /** Runs before the entry point is lowered. */
  begin?(context: Context, facts: Facts): void;
  intrinsic?(context: Context, facts: Facts, call: Call, next: (call: Call) => Reg[]): Reg[];
  texture?(context: Context, facts: Facts, tex: TexInstr, values: Values, next: LowerLookup): Reg[];
}

export type LowerLookup = (tex: TexInstr, values: Values) => Reg[];
