import type { Primitive, Scalars } from "../nir/spec/alu/op.js";
import { floatBits, FORMATS } from "./primitives/float-format.js";
import { integerFunction, isIntegerPrimitive, wrapBits } from "./primitives/integer.js";
import type { Annotations } from "./annotations.js";
import {
  Unsupported,
  type Bits,
  type Builtin,
  type FloatRules,
  type Hint,
  type Place,
  type Reg,
  type Stmt,
} from "./program.js";

const RESULT_WIDTHS = new Map(Object.entries({
  ieq: 1, ilt: 1, ult: 1, feq: 1, flt: 1, fge: 1,
  bit_count: 32, ufind_msb: 32, find_lsb: 32, frexp_exp: 32, low32: 32, high32: 32, pack64: 64,
})); // prettier-ignore

const MIXED_WIDTHS = new Set<Primitive>(["ishl", "ishr", "ushr", "ldexp", "assuming", "defined_if"]);

/** Appends statements to a program. It folds integer constants, so that constant addresses are seen to be constant. */
export class Emitter implements Scalars {
  readonly widths: number[] = [];
  readonly constants = new Map<Reg, Bits>();
  readonly parts = new Map<Reg, Reg[]>();
  /** Every load, store and atomic, in program order. */
  readonly accesses: Extract<Stmt, { place: Place }>[] = [];
  line: number | undefined;
  /** For the accesses and lookups that are emitted next. */
  annotations: Annotations | undefined;
  private list: Stmt[] = [];
  /** `constants` again, by register. */
  private readonly values: (Bits | undefined)[] = [];
  private readonly constantsByWidth: Map<Bits, Reg>[] = [];

  constructor(public rules: FloatRules) {}

  bitsOf(reg: Reg): number {
    return this.widths[reg];
  }

  /** A register that is undefined until something writes it. */
  fresh(bits: number): Reg {
    this.values.push(undefined);
    return this.widths.push(bits) - 1;
  }

  int(value: number | bigint, bits: number): Reg {
    const wrapped = wrapBits(value, bits);
    const known = (this.constantsByWidth[bits] ??= new Map());
    let reg = known.get(wrapped);
    if (reg === undefined) {
      known.set(wrapped, (reg = this.fresh(bits)));
      this.constants.set(reg, wrapped);
      this.values[reg] = wrapped;
    }
    return reg;
  }

  word(value: number): Reg {
    return this.int(value, 32);
  }

  float(value: number, bits: number): Reg {
    if (!FORMATS[bits]) throw new Unsupported(`${bits}-bit floats`);
    return this.int(floatBits(value, bits), bits);
  }

  /** A register's value, if it is a constant. */
  known(reg: Reg): number | undefined {
    const value = this.values[reg];
    return value === undefined ? undefined : Number(value);
  }

  op(name: Primitive, ...args: Reg[]): Reg {
    const model = name === "select" || name === "defined_if" || name === "assuming" ? args[1] : args[0];
    return this.apply(name, args, RESULT_WIDTHS.get(name) ?? this.widths[model]);
  }

  convert(name: Primitive, value: Reg, bits: number): Reg {
    const keepsBits = this.widths[value] === bits && (name === "u2u" || name === "i2i" || name === "f2f");
    return keepsBits ? value : this.apply(name, [value], bits);
  }

  private apply(op: Primitive, args: Reg[], bits: number): Reg {
    const first = args[op === "select" ? 1 : 0];
    const second = args.length === 1 ? first : args[op === "select" ? 2 : 1];
    if (this.widths[first] !== this.widths[second] && !MIXED_WIDTHS.has(op)) {
      throw new Unsupported(`a ${this.widths[second]}-bit operand where one of ${this.widths[first]} bits belongs`);
    }
    const folded = this.fold(op, args, bits);
    if (folded !== undefined) return folded;
    const dst = this.fresh(bits);
    this.list.push({ kind: "alu", dst, op, args, rules: this.rules, line: this.line, annotations: undefined });
    return dst;
  }

  private fold(op: Primitive, args: Reg[], bits: number): Reg | undefined {
    const a = args[0];
    const b = args.length > 1 ? args[1] : a;
    const x = this.values[a];
    const y = this.values[b];
    if (x === undefined && y === undefined) return undefined;
    if (x !== undefined && y !== undefined && isIntegerPrimitive(op)) {
      return this.int(integerFunction(op, this.widths[a], bits)(x, y), bits);
    }
    if (op === "select" && x !== undefined) return x ? b : args[2];
    if ((op === "defined_if" || op === "assuming") && x) return b;
    const neutral = op === "iadd" ? 0 : op === "imul" || (op === "iand" && bits === 1) ? 1 : undefined;
    if (neutral === undefined) return undefined;
    return x === neutral ? b : y === neutral ? a : undefined;
  }

  emit(stmt: Stmt): void {
    stmt.line = this.line;
    this.list.push(stmt);
    if (stmt.kind === "atomic" || stmt.kind === "sample") stmt.annotations = this.annotations;
    if (stmt.kind === "atomic") this.accesses.push(stmt);
  }

  annotated<Result>(annotations: Annotations | undefined, build: () => Result): Result {
    const outer = this.annotations;
    this.annotations = annotations;
    const result = build();
    this.annotations = outer;
    return result;
  }

  /** A copy of `value` that carries annotations. */
  annotatedCopy(value: Reg, annotations: Annotations): Reg {
    const dst = this.fresh(this.widths[value]);
    const args = [this.int(1, 1), value];
    this.list.push({ kind: "alu", dst, op: "assuming", args, rules: this.rules, line: this.line, annotations });
    return dst;
  }

  /** What `build` gives. If it throws `Unsupported`, all that it emitted is taken back, and that error is returned. */
  attempt<Result>(build: () => Result): Result | Unsupported {
    const { list, rules, annotations } = this;
    const statements = list.length;
    const accesses = this.accesses.length;
    try {
      return build();
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      Object.assign(this, { list, rules, annotations });
      list.length = statements;
      this.accesses.length = accesses;
      return error;
    }
  }

  /** The statements that `build` emits, kept apart from the current list. */
  collect(build: () => void): Stmt[] {
    const outer = this.list;
    const inner = (this.list = []);
    build();
    this.list = outer;
    return inner;
  }

  when(condition: Reg, build: () => void): void {
    const known = this.known(condition);
    if (known === undefined) this.emit({ kind: "if", condition, then: this.collect(build), else: [] });
    else if (known) build();
  }

  require(condition: Reg): void {
    if (!this.known(condition)) this.emit({ kind: "require", condition });
  }

  load(place: Place, bits: number, hint?: Hint): Reg {
    const dst = this.fresh(bits);
    this.access({ kind: "load", dst, place, hint, line: this.line, annotations: this.annotations });
    return dst;
  }

  store(place: Place, value: Reg): void {
    this.access({ kind: "store", place, value, line: this.line, annotations: this.annotations });
  }

  private access(stmt: Extract<Stmt, { place: Place }>): void {
    this.list.push(stmt);
    this.accesses.push(stmt);
  }

  builtin(name: Builtin): Reg {
    const dst = this.fresh(name === "was_helper" || name === "is_helper" ? 1 : 32);
    this.emit({ kind: "builtin", dst, name });
    return dst;
  }

  /** `values[index]`, undefined out of range. */
  pick(values: Reg[], index: Reg): Reg {
    const matches = (i: number): Reg => this.op("ieq", index, this.int(i, this.widths[index]));
    return values.reduce(
      (rest, value, i) => this.op("select", matches(i), value, rest),
      this.fresh(this.widths[values[0]]),
    );
  }
}
