import type { FloatRules } from "../nir/decode/float-rules.js";
import type { Primitive } from "../nir/spec/alu/op.js";
import type { Reg } from "../core/program.js";
import type { Registers } from "./lane.js";

export interface Arithmetic {
  dst: Reg;
  op: Primitive;
  args: Reg[];
  rules: FloatRules;
  line?: number;
}

/** A compiled primitive, which updates one lane's bits and doubts. */
export type Step = (lane: Registers) => void;
