import type { Doubt } from "../core/primitives/doubt.js";
import type { Bits, Reg } from "../core/program.js";
import type { Location } from "../core/resources.js";
import type { Cell } from "./sites.js";
import { PrecisionLog } from "./precision-log.js";

/** A lane's registers. */
export interface Registers {
  bits: Bits[];
  doubts: Float64Array;
  /** The input that a register is an unchanged copy of, so that a comparison can suggest a value for it. */
  origins: (Origin | undefined)[];
}

export function newRegisters(widths: number[], constants: ReadonlyMap<Reg, Bits>): Registers {
  // Starting from a bigint gives every file the same kind of elements, so that one compiled step suits them all.
  const bits = new Array<Bits>(widths.length).fill(0n);
  widths.forEach((width, reg) => (bits[reg] = constants.get(reg) ?? (width === 64 ? 0n : 0)));
  return { bits, doubts: new Float64Array(widths.length), origins: new Array(widths.length).fill(undefined) };
}

export interface Origin {
  cell: Cell;
  /** The upper half, when the value has 64 bits. */
  high: Cell | undefined;
  negated: boolean;
  /** The value is the cell's float, widened to a double. */
  widened: boolean;
}

export function originOf(cell: Cell, high?: Cell, negated = false, widened = false): Origin {
  return { cell, high, negated, widened };
}

/** Who an invocation is. A launch decides this before anything runs. */
export interface Invocation {
  /** Picks its inputs: the pixel of the quad, the vertex, or the index in the workgroup. */
  element: number;
  /** Its number in the workgroup, patch or quad. */
  invocation: number;
  subgroup: number;
  subgroupInvocation: number;
  /** The samples that it shades. A helper has none. */
  coverage: number;
  sampleId: number;
}

/** A word that a run has touched, or in a space of scalars, a scalar. */
export interface Stored extends Location, Value {
  /** Masks of bytes. */
  written: number;
  defined: number;
  /** The last access, for telling whether lanes in lock step race. */
  toucher?: Lane;
  epoch: number;
  access: Access;
  /** The last plain store. */
  writer?: Lane;
  phase: number;
}

/** `commutes` is an atomic whose order cannot be seen. */
export type Access = "read" | "write" | "atomic" | "commutes";

/** By the space's name, then by `keyOf`. */
export type Contents = Map<string, Map<number | string, Stored>>;

/** Most lanes of a large workgroup store nothing of their own. It is replaced before it is written. */
export const NO_CONTENTS: Contents = new Map();

const NO_INFLUENCES: Int32Array = new Int32Array(0);

export class Lane implements Invocation, Registers {
  readonly element: number;
  readonly invocation: number;
  readonly subgroup: number;
  readonly subgroupInvocation: number;
  readonly coverage: number;
  readonly sampleId: number;
  readonly bits: Bits[];
  readonly doubts: Float64Array;
  readonly origins: (Origin | undefined)[];
  helper: boolean;
  /** By register, in a run whose flow is followed. */
  influences = NO_INFLUENCES;
  /** How many opaque effects it has had. */
  effects = 0;
  /** Its variables and outputs. */
  own = NO_CONTENTS;
  /** What a geometry shader has handed on, in order. */
  readonly emitted: Emitted[] = [];

  // Spelled out because spreading the two objects took a fifth of a check's time.
  constructor(who: Invocation, registers: Registers) {
    this.element = who.element;
    this.invocation = who.invocation;
    this.subgroup = who.subgroup;
    this.subgroupInvocation = who.subgroupInvocation;
    this.coverage = who.coverage;
    this.sampleId = who.sampleId;
    this.bits = registers.bits;
    this.doubts = registers.doubts;
    this.origins = registers.origins;
    this.helper = who.coverage === 0;
  }
}

export interface Emitted {
  stream: number;
  what: "vertex" | "cut" | "miscount";
  /** Of a vertex. */
  outputs?: Contents;
}

export interface Value {
  bits: Bits;
  doubt: Doubt;
  origin?: Origin;
}

/** What one run learns besides its results. */
export class Findings {
  /** It branched on, or stored through, something undefined: nothing it did is defined. */
  undefinedBehaviour = false;
  /** It took a turn that float latitude could have sent the other way. */
  fragile = false;
  /** Lanes in lock step touched one cell, so the result depends on how the code is laid out. */
  racy = false;
  /** Those cells, as `Memory` names them. */
  races: Set<string> | undefined = undefined;
  /** It broke a precondition, such as an array's bounds, whether or not that mattered. */
  strayed = false;
  /** What it did that hardware need not survive, whatever the values came to. Each completes "the shader ...". */
  readonly hazards: string[] = [];
  suggestions: Suggestion[] = [];
  /** How many of its tests for equality came out true. */
  equalities = 0;
  readonly precision: PrecisionLog;

  constructor(logsFloats = false) {
    this.precision = new PrecisionLog(logsFloats);
  }

  noteHazard(hazard: string): void {
    if (!this.hazards.includes(hazard)) this.hazards.push(hazard);
  }

  /** Adds what an earlier stage found. */
  include(earlier: Findings): void {
    this.undefinedBehaviour ||= earlier.undefinedBehaviour;
    this.fragile ||= earlier.fragile;
    this.racy ||= earlier.racy;
    this.strayed ||= earlier.strayed;
    for (const hazard of earlier.hazards) this.noteHazard(hazard);
    if (earlier.suggestions.length > 0) this.suggestions = earlier.suggestions.concat(this.suggestions);
    this.equalities += earlier.equalities;
  }

  /** Notes that control flow or an address depends on a value with this doubt. */
  relyOn(doubt: Doubt): void {
    if (Number.isNaN(doubt)) this.undefinedBehaviour = true;
    else if (doubt !== 0) this.fragile = true;
  }
}

/** A value for an input that would make one of the shader's comparisons an equality. */
export interface Suggestion {
  origin: Origin;
  bits: Bits;
  width: number;
  /** It comes from a subtraction, which is less often a test. */
  weak: boolean;
}

/** What compiled operations share with the run in progress. */
export interface Environment {
  findings: Findings;
  /** Whether a broken precondition makes a value undefined, as it does in *before*. */
  grantsAssumptions: boolean;
  /** Arbitrary bits to stand in an undefined value. */
  garbage(width: number): Bits;
}
