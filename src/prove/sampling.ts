import { floatBits, FORMATS } from "../core/primitives/float-format.js";
import { wrapBits } from "../core/primitives/integer.js";
import { isCommutative } from "../core/primitives/signatures.js";
import type { Bits } from "../core/program.js";
import { hashText, mix } from "../core/random.js";
import type { Goal } from "./goals.js";
import { compute } from "./terms/compute.js";
import { isFloatOp } from "./terms/float-heads.js";
import { isConstant, type Graph, type Term } from "./terms/graph.js";
import { topAtom } from "./terms/logic.js";

const SPECIAL_FLOATS = [0, -0, 1, -1, NaN, Infinity, -Infinity, 0.5];

function hashOf(seed: number, term: Term, operands: Bits[]): number {
  let hash = mix(mix(seed, hashText(term.name)), hashText(term.op));
  for (const operand of operands) {
    if (typeof operand === "number") hash = mix(hash, operand);
    else hash = mix(mix(hash, Number(operand >> 32n)), Number(operand & 0xffffffffn));
  }
  return hash >>> 0;
}

const noise = (hash: number, width: number): Bits =>
  wrapBits(width === 64 ? (BigInt(mix(hash, 1) >>> 0) << 32n) | BigInt(hash) : hash >>> (32 - width), width);

/** Small numbers keep indices in bounds, and floats of ordinary size round differently when they are reassociated. */
function arbitrary(style: number, hash: number, width: number): Bits {
  // Most unknown booleans say that something is defined.
  if (width === 1) return Number(style % 8 < 6 || hash % 2 === 0);
  const kind = style % 8 === 3 ? hash % 4 : style % 4;
  if (kind === 0) return wrapBits((hash >>> 4) % (style % 8 ? 4 : 2), width);
  if (kind === 2 || !FORMATS[width]) return noise(hash, width);
  return floatBits(kind === 1 ? (hash | 0) / 2 ** 29 : SPECIAL_FLOATS[(hash >>> 4) % SPECIAL_FLOATS.length], width);
}

function soleUnknownOf(term: Term): Term | undefined {
  if (term.op === "unknown") return term;
  const operands = term.args.filter((arg) => !isConstant(arg));
  return operands.length === 1 ? soleUnknownOf(operands[0]) : undefined;
}

/** One meaning for every unknown. A goal that fails under it cannot be proved, which saves trying. */
export class Interpretation {
  /** By id. */
  private readonly values: (Bits | undefined)[] = [];

  /** With `opaqueFloats`, float operations are arbitrary functions too, as they are to the solver. */
  constructor(
    private readonly g: Graph,
    private readonly seed: number,
    private readonly opaqueFloats = false,
  ) {}

  /** One like it in which `premise` is likelier to hold, as when it needs each of many textures to have a size. */
  meeting(premise: Term): Interpretation {
    const { g } = this;
    const steered = new Interpretation(g, this.seed, this.opaqueFloats);
    for (let rest = premise; !isConstant(rest);) {
      const atom = topAtom(rest);
      const [ifTrue, ifFalse] = rest.op === "branch" ? rest.args.slice(1) : [g.true, g.false];
      const wanted = ifFalse === g.false || (ifTrue !== g.false && this.valueOf(atom) === 1);
      const free = soleUnknownOf(atom);
      if (free && this.valueOf(atom) !== Number(wanted))
        steered.values[free.id] = wrapBits(free === atom ? Number(wanted) : 1, free.width);
      rest = wanted ? ifTrue : ifFalse;
    }
    return steered;
  }

  refutes({ given, left, right }: Goal): boolean {
    return this.valueOf(given) === 1 && this.valueOf(left) !== this.valueOf(right);
  }

  valueOf(root: Term): Bits {
    const { values } = this;
    while (values.length <= root.id) values.push(undefined);
    let evaluated = 0;
    for (const pending = [root]; values[root.id] === undefined;) {
      const term = pending[pending.length - 1];
      const { length } = pending;
      if (values[term.id] === undefined) {
        for (const arg of term.args) if (values[arg.id] === undefined) pending.push(arg);
        if (pending.length > length) continue;
        values[term.id] = term.value ?? this.evaluate(term);
        evaluated++;
      }
      pending.pop();
    }
    if (evaluated > 3) this.g.spend(evaluated >> 2);
    return values[root.id] as Bits;
  }

  private evaluate(term: Term): Bits {
    const { op, width, args } = term;
    const operands = args.map((arg) => this.values[arg.id] as Bits);
    if (op === "branch" || op === "select") return operands[operands[0] ? 1 : 2];
    if (op === "cases") return operands.find((_, i) => i % 2 === 1 && operands[i - 1]) ?? operands[1];
    if (op === "unknown" && term.name === "was_helper") return 0;
    if (op === "unknown") return arbitrary(this.seed, hashOf(this.seed, term, operands), width);
    const widths = args.map((arg) => arg.width);
    if (!this.opaqueFloats || !isFloatOp(op)) return compute(term, widths, operands);
    const commutes = isCommutative(op) && operands.length === 2;
    return noise(hashOf(this.seed, term, commutes ? operands.toSorted() : operands), width);
  }
}
