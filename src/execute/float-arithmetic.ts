import { CHAINED, doubtOfBits, doubtOfFloat, FIRM, LOOSE, TINY, type Doubt } from "../core/primitives/doubt.js";
import { FloatEvaluation } from "../core/primitives/float-evaluation.js";
import { FORMATS, isDenormal, type FloatFormat } from "../core/primitives/float-format.js";
import { FLOAT_RULES, type FloatArithmetic, type FloatRule } from "../core/primitives/float.js";
import { SIGNATURES } from "../core/primitives/signatures.js";
import type { Reg } from "../core/program.js";
import { extremeMagnitude, isShort, largestShort, unitError } from "./float-error.js";
import { originOf, type Registers, type Environment } from "./lane.js";
import { isPlainFloat, plainFloatStep } from "./plain-float.js";
import { EXACTNESS, GUARANTEE, guaranteesOf, ROUNDING, type PrecisionLog } from "./precision-log.js";
import type { Arithmetic, Step } from "./step.js";

const { abs } = Math;
/** In one run. Beyond this, an operation in a loop or a large group records only an event with a new need. */
const EVENTS_PER_OPERATION = 8;
const OPS = Object.keys(FLOAT_RULES) as FloatArithmetic[];

/** Conversions share a number, so that one which lost its rounding mode is still recognised. */
const numberOf = (op: FloatArithmetic): number => OPS.indexOf(FLOAT_RULES[op].rounding ? "f2f" : op) + 1;
const [SUM, PRODUCT] = [numberOf("fadd"), numberOf("fmul")];

function keyPart(value: number): number {
  if (Number.isFinite(value)) return abs(value);
  return Number.isNaN(value) ? -Math.SQRT2 : -Math.LN2;
}

function eventKey(op: number, a: number, b: number): number {
  const x = keyPart(a), y = keyPart(b); // prettier-ignore
  return (x + y + abs(x - y) * Math.LOG10E + 2 ** -1000) * (op + Math.PI);
}

/** The guarantee without which the rules say nothing about an operation that meets this value. */
function guaranteeFor(value: number, format: FloatFormat): number {
  if (Number.isNaN(value)) return GUARANTEE.nan;
  if (!Number.isFinite(value)) return GUARANTEE.inf;
  return isDenormal(value, format) ? GUARANTEE.denormalMode : 0;
}

/** One float operation of a program: its result, and how far its flags let another compilation stray from that. */
class FloatOperation extends FloatEvaluation {
  private readonly dst: Reg;
  private readonly args: [Reg, Reg, Reg];
  private readonly line: number | undefined;
  private readonly number: number;
  private readonly holdsIn: number;
  private readonly holdsOut: number;
  /** Whether it rounds, and its flags let some identity of the real numbers change how. */
  private readonly rewritable: boolean;
  /** Whether its flags fix its rounding, provided that the primitive has only one correct result. */
  private readonly pinned: FloatRule["pinned"];
  /** Set for a sum or product that forbids only one of contraction and reassociation. */
  private readonly partial: "fadd" | "fmul" | undefined;
  private readonly huge: number;
  private readonly minute: number;
  /** The guarantees that the last evaluation depended on. */
  private needs = 0;
  /** The log of the run in which it last recorded an event, how many it has recorded there, and what those needed. */
  private log: PrecisionLog | undefined = undefined;
  private recorded = 0;
  private recordedNeeds = 0;

  constructor(
    op: FloatArithmetic,
    { dst, args: [a, b = a, c = a], rules, line }: Arithmetic,
    widths: number[],
    private readonly around: Environment,
  ) {
    super(op, widths[a], widths[dst], rules);
    const { noContract, noReassoc, approximate } = rules;
    const isExact = noContract && noReassoc && !approximate;
    this.dst = dst;
    this.args = [a, b, c];
    this.line = line;
    this.number = numberOf(op);
    this.holdsIn = guaranteesOf(rules, this.statedRounding, this.denormalsIn !== undefined);
    this.holdsOut = guaranteesOf(rules, this.statedRounding, this.denormalsOut !== undefined);
    this.rewritable = !isExact && this.rule.magnitude !== undefined && this.source === this.format && !this.discrete;
    this.partial = noContract !== noReassoc && !approximate && (op === "fadd" || op === "fmul") ? op : undefined;
    const { pinned } = op === "f2f" && this.statedRounding ? FLOAT_RULES.f2f_rtne : this.rule;
    this.pinned = (noContract && !approximate) || this.partial ? pinned : undefined;
    this.huge = extremeMagnitude(this.format);
    this.minute = 1 / this.huge;
  }

  run(lane: Registers): void {
    const { bits, doubts } = lane;
    const { op, dst } = this;
    const a = this.args[0], b = this.args[1], c = this.args[2]; // prettier-ignore
    this.da = doubtOfFloat(doubts[a]);
    this.db = op === "ldexp" ? doubtOfBits(doubts[b], bits[b], 32) : doubtOfFloat(doubts[b]);
    this.dc = c === a ? this.da : doubtOfFloat(doubts[c]);
    bits[dst] = this.evaluate(bits[a], bits[b], bits[c]);
    if (op === "fneg" || op === "f2f") this.passOrigin(lane);

    const slack = this.da + this.db + this.dc;
    if (!(slack < LOOSE)) return void (doubts[dst] = slack);
    // However far off an ordinary value is, it equals itself.
    if (op === "feq" && a === b && slack > 0 && this.isOrdinary(this.a)) return void (doubts[dst] = FIRM);
    this.needs = this.hasFlushed ? GUARANTEE.denormalMode : 0;
    const doubt = this.doubtOf(slack, lane);
    // A value with an error bound may have been normal, and a mediump conversion may be removed with its flush.
    doubts[dst] = this.hasFlushed && (slack > 0 || op === "f2fmp") ? LOOSE : doubt;
    if (this.needs !== 0) this.record();
  }

  private passOrigin({ origins }: Registers): void {
    const negates = this.op === "fneg";
    if (!negates && (this.source !== FORMATS[32] || this.format !== FORMATS[64])) return;
    const from = origins[this.args[0]];
    origins[this.dst] = from && originOf(from.cell, from.high, from.negated !== negates, from.widened || !negates);
  }

  /** An `ffma` is recorded as its product and its sum, so that it is recognised once it is split. */
  private record(): void {
    const { a, b, needs, line } = this;
    const { precision } = this.around.findings;
    if (this.log !== precision) [this.log, this.recorded, this.recordedNeeds] = [precision, 0, 0];
    if (++this.recorded > EVENTS_PER_OPERATION && (needs & ~this.recordedNeeds) === 0) return;
    this.recordedNeeds |= needs;
    const holds = isDenormal(this.result, this.format) ? this.holdsOut : this.holdsIn;
    if (!precision.keepsEvents) return precision.note(needs, holds);
    const magnitude = abs(this.result);
    if (this.op !== "ffma") return precision.record(eventKey(this.number, a, b), magnitude, needs, holds, line);
    precision.record(eventKey(PRODUCT, a, b), magnitude, needs, holds, line);
    precision.record(eventKey(SUM, this.format.round(a * b), this.c), magnitude, needs, holds, line);
  }

  private doubtOf(slack: number, lane: Registers): Doubt {
    const { rule, result, args } = this;
    const { doubts } = lane;
    const isUsual =
      this.source === this.format &&
      this.isOrdinary(this.a) && this.isOrdinary(this.b) && this.isOrdinary(this.c) && this.isOrdinary(result); // prettier-ignore
    const unusual = isUsual ? undefined : this.doubtOfUnusual(slack, lane);
    if (unusual !== undefined) return unusual;

    if (this.discrete && rule.orders && this.isNearShortResult(doubts)) return LOOSE;
    const spread = slack > 0 || this.op === "feither" ? rule.spread(this, result) : 0;
    const error = (spread >= 0 ? spread : LOOSE) + this.ownError(slack > 0);
    if (error > 0 || this.discrete) return error;
    if (result === 0) return this.doubtOfZero(lane);
    if (Number.isNaN(result)) return this.isChained(doubts) ? CHAINED : TINY;
    return (this.rewritable && !this.partial) || doubts[args[0]] === CHAINED ? CHAINED : FIRM;
  }

  /** A sum of short numbers is exact, but once a term moves across the comparison it meets one that is not short. */
  private isNearShortResult(doubts: Float64Array): boolean {
    const { a, b, args, source } = this;
    if (a === b || abs(a - b) > largestShort(source) * unitError(source)) return false;
    return (doubts[args[0]] === CHAINED && !isShort(b, source)) || (doubts[args[1]] === CHAINED && !isShort(a, source));
  }

  private isOrdinary(value: number): boolean {
    return value === 0 || (abs(value) < this.huge && abs(value) > this.minute);
  }

  private isChained(doubts: Float64Array): boolean {
    const { args } = this;
    return doubts[args[0]] === CHAINED || doubts[args[1]] === CHAINED || doubts[args[2]] === CHAINED;
  }

  /** Where a value is not finite or is extreme. Undefined if the usual error bounds still apply. */
  private doubtOfUnusual(slack: number, lane: Registers): Doubt | undefined {
    const { a, b, c, result, source, format } = this;
    const needsIn = guaranteeFor(a, source) | guaranteeFor(b, source) | guaranteeFor(c, source);
    const needsOut = this.discrete ? 0 : guaranteeFor(result, format);
    this.needs |= needsIn | needsOut;
    if (needsIn & GUARANTEE.denormalMode) this.around.findings.precision.readsDenormal = true;
    if (needsOut & ~this.holdsOut) return LOOSE;
    // No rewriting makes an infinity compare with an ordinary number in another way.
    const onlyCompares =
      this.rule.orders && (abs(a) === Infinity ? this.isOrdinary(b) : abs(b) === Infinity && this.isOrdinary(a));
    if (needsIn & ~this.holdsIn && !onlyCompares) return LOOSE;
    if (this.op === "f2fmp" && abs(a) > format.largest) return LOOSE;

    const specials = (needsIn | needsOut) & (GUARANTEE.nan | GUARANTEE.inf);
    if (specials === 0 || !this.rule.magnitude || this.discrete || source !== format)
      return this.rewritable ? LOOSE : undefined;
    return this.doubtOfSpecial(specials, slack, lane) ?? (this.rewritable ? LOOSE : undefined);
  }

  /** IEEE fixes a result that involves a preserved NaN or infinity, unless overflow or an operand's error decides it. */
  private doubtOfSpecial(specials: number, slack: number, lane: Registers): Doubt | undefined {
    const { a, b, c, result } = this;
    if (this.rule.lacksSpecials) return undefined;
    const staysNan = Number.isNaN(a) || Number.isNaN(b) || Number.isNaN(c);
    if (!staysNan) {
      const isPlain = (value: number): boolean => this.isOrdinary(value) || !Number.isFinite(value);
      const isPole = a === 0 || b === 0;
      const overflows = abs(result) === Infinity && Number.isFinite(a + b + c) && !isPole;
      if (slack > 0 || overflows || !isPlain(a) || !isPlain(b) || !isPlain(c)) return undefined;
      if (isPole) this.needs |= GUARANTEE.signedZero;
      if (this.dependsOnFreeZero(lane)) return LOOSE;
    }
    if (!this.rewritable) return result === 0 ? this.doubtOfZero(lane) : Number.isNaN(result) ? TINY : FIRM;
    // x - x is 0 for real numbers, even where x is an input.
    const cancels = this.op === "fadd" && (a === -b || (Number.isNaN(a) && Number.isNaN(b)));
    if (cancels || slack > 0 || this.isChained(lane.doubts)) this.around.findings.precision.contested |= specials;
    return result === 0 ? this.doubtOfZero(lane) : CHAINED;
  }

  private doubtOfZero(lane: Registers): Doubt {
    this.needs |= GUARANTEE.signedZero;
    if (!this.rules.preserveSignedZero || this.dependsOnFreeZero(lane)) return TINY;
    if (this.op === "feither" && !Object.is(this.a, this.b)) return TINY;
    const isChained = this.isChained(lane.doubts);
    if (isChained && this.rewritable) this.around.findings.precision.contested |= GUARANTEE.signedZero;
    return isChained || this.rewritable ? CHAINED : FIRM;
  }

  /** Whether the result changes with the sign of a zero operand, where that sign is not preserved. */
  private dependsOnFreeZero({ doubts }: Registers): boolean {
    const { a, b, c, da, db, dc, args, format, rounding } = this;
    const { operands } = SIGNATURES[this.op];
    const choices = [a, b, c].map((value, i) => {
      const isFree = !this.rules.preserveSignedZero || doubts[args[i]] >= TINY;
      return value === 0 && operands[i] === "float" && isFree ? [0, -0] : [value];
    });
    const actual = this.rule.value(this);
    for (const a of choices[0])
      for (const b of args[1] === args[0] ? [a] : choices[1])
        for (const c of choices[2])
          if (!Object.is(this.rule.value({ a, b, c, da, db, dc, format, rounding }), actual)) return true;
    return false;
  }

  /** The error that the operation itself may add. */
  private ownError(hasSlack: boolean): Doubt {
    const { rule, format, result } = this;
    if (!rule.magnitude) return 0;
    const inherited = this.partial ? this.regroupedMagnitude(this.partial) : undefined;
    const isIsolated = !hasSlack && inherited === undefined;
    if (isIsolated && rule.exactOnShort) {
      const areShort = isShort(this.a, format) && isShort(this.b, format) && isShort(this.c, format);
      if (areShort && isShort(result, format) && rule.exactOnShort(this)) return 0;
    }
    const magnitude = rule.magnitude(this, result);
    if (magnitude > 0 && magnitude < LOOSE && this.op !== "f2fmp") this.needs |= EXACTNESS | ROUNDING;
    if (isIsolated && this.pinned?.(this, result)) return 0;
    const error = (magnitude + (inherited ?? 0)) * unitError(format);
    return error >= 0 ? error : LOOSE;
  }

  /**
   * A partly exact sum or product is pinned unless an operand comes from another that it may be reassociated or
   * contracted with. Then this gives the magnitude that the other's error is relative to.
   */
  private regroupedMagnitude(op: "fadd" | "fmul"): number | undefined {
    const { precision } = this.around.findings;
    const [sums, products] = [
      (precision.sums ??= new Map<number, number[]>()),
      (precision.products ??= new Set<number>()),
    ];
    const [x, y] = [abs(this.a), abs(this.b)];
    const [left, right] = [sums.get(x), sums.get(y)];
    const usesProduct = products.has(x) || products.has(y);
    if (op === "fmul") {
      products.add(abs(this.result));
      return this.rules.noContract && usesProduct ? 0 : undefined;
    }
    sums.set(abs(this.result), [x, y]);
    // Contraction turns x * y + z into one operation, and x + (x + y) into 2 * x + y.
    const regroups = this.rules.noContract ? left || right : usesProduct || left?.includes(y) || right?.includes(x);
    return regroups ? [...(left ?? []), ...(right ?? [])].reduce((sum, each) => sum + each, 0) : undefined;
  }
}

export function floatStep(op: FloatArithmetic, stmt: Arithmetic, widths: number[], around: Environment): Step {
  const compile = (): Step => {
    const operation = new FloatOperation(op, stmt, widths, around);
    return (lane) => operation.run(lane);
  };
  return isPlainFloat(stmt, widths) ? plainFloatStep(stmt, around, compile) : compile();
}
