/** Proves a claim with floats taken for real numbers. */
import { decompose, FORMATS } from "../core/primitives/float-format.js";
import { givesFloat } from "../core/primitives/signatures.js";
import { z3 } from "../prove/solver/z3.js";
import { bigValue, GiveUp, isConstant, type Term } from "../prove/terms/graph.js";
import type { Claim } from "./claim.js";

const QUERY_LIMIT = 300_000;
const HANG_MS = 10_000;

type Sort = "Real" | "Int" | "Bool";

const whole = (value: bigint): string => (value < 0n ? `(- ${-value})` : String(value));
const floor = (x: string): string => `(to_int ${x})`;
const ceiling = (x: string): string => `(- ${floor(`(- ${x})`)})`;
const truncated = (x: string): string => `(ite (< ${x} 0.0) ${ceiling(x)} ${floor(x)})`;

function nearestEven(x: string): string {
  const up = floor(`(+ ${x} 0.5)`);
  return `(ite (and (= (to_real ${up}) (+ ${x} 0.5)) (= (mod ${up} 2) 1)) (- ${up} 1) ${up})`;
}

function rational(value: number): string {
  if (!Number.isFinite(value)) throw new GiveUp(`${value} is not a real number`);
  let [mantissa, exponent] = decompose(Math.abs(value));
  for (; mantissa > 0n && mantissa % 2n === 0n; exponent++) mantissa /= 2n;
  const magnitude = `(${exponent < 0 ? "/" : "*"} ${mantissa}.0 ${1n << BigInt(Math.abs(exponent))}.0)`;
  return value < 0 ? `(- ${magnitude})` : magnitude;
}

const floatOf = (term: Term): number | undefined =>
  isConstant(term) ? FORMATS[term.width].decode(term.value!) : undefined;

/** Whatever has no reading here is an arbitrary value, which can only make a proof fail. */
class Script {
  readonly lines: string[] = [];
  private readonly names = new Map<string, string>();
  private readonly applications: { op: string; args: string[]; result: string }[] = [];

  real(term: Term): string {
    return this.named("Real", term, () => this.choice(term, (arm) => this.real(arm)) ?? this.arithmetic(term));
  }

  bool(term: Term): string {
    return this.named("Bool", term, () => this.choice(term, (arm) => this.bool(arm)) ?? this.condition(term));
  }

  /** The value of an integer's bits, read as signed or not. */
  integer(term: Term, isSigned: boolean): string {
    const define = (): string | undefined =>
      this.choice(term, (arm) => this.integer(arm, isSigned)) ?? this.count(term, isSigned);
    return this.named("Int", term, define, isSigned);
  }

  private named(sort: Sort, term: Term, define: () => string | undefined, isSigned = false): string {
    const key = `${sort} ${term.id} ${isSigned}`;
    let name = this.names.get(key);
    if (name) return name;
    const definition = define();
    name = definition === undefined ? this.fresh(sort) : `t${this.lines.length}`;
    if (definition !== undefined) this.lines.push(`(define-const ${name} ${sort} ${definition})`);
    if (sort === "Int" && definition === undefined) this.lines.push(`(assert ${fits(name, term.width, isSigned)})`);
    this.names.set(key, name);
    return name;
  }

  private fresh(sort: Sort): string {
    const name = `t${this.lines.length}`;
    this.lines.push(`(declare-const ${name} ${sort})`);
    return name;
  }

  private choice({ op, args }: Term, read: (arm: Term) => string): string | undefined {
    if (op === "branch" || op === "select") return `(ite ${this.bool(args[0])} ${read(args[1])} ${read(args[2])})`;
    if (op !== "cases") return undefined;
    let rest = read(args.at(-1)!);
    for (let i = args.length - 4; i >= 0; i -= 2) rest = `(ite ${this.bool(args[i])} ${read(args[i + 1])} ${rest})`;
    return rest;
  }

  /** A function of which only `fact` is known. */
  private application(op: string, args: string[], fact: (result: string) => string = () => "true"): string {
    const result = this.fresh("Real");
    this.lines.push(`(assert ${fact(result)})`);
    for (const other of this.applications.filter((it) => it.op === op)) {
      const sameOperands = args.map((arg, i) => `(= ${arg} ${other.args[i]})`).join(" ");
      this.lines.push(`(assert (=> (and ${sameOperands}) (= ${result} ${other.result})))`);
    }
    this.applications.push({ op, args, result });
    return result;
  }

  /** The conditions under which the operations that a term is made of have a value. */
  domainOf(term: Term): string {
    return this.named("Bool", { ...term, id: -1 - term.id }, () => {
      const { op, args } = term;
      const guards = op === "cases" ? args.filter((_, i) => i % 2 === 0) : op === "branch" ? [args[0]] : args;
      const parts = guards.map((arg) => this.domainOf(arg));
      parts.push(this.choice(term, (arm) => this.domainOf(arm)) ?? "true");
      if (op === "fdiv") parts.push(`(distinct ${this.real(args[1])} 0.0)`);
      if (op === "fsqrt" || op === "fpow") parts.push(`(>= ${this.real(args[0])} 0.0)`);
      if (op === "frsq" || op === "flog2") parts.push(`(> ${this.real(args[0])} 0.0)`);
      return `(and true ${parts.join(" ")})`;
    });
  }

  private arithmetic(term: Term): string | undefined {
    const { op, args } = term;
    if (isConstant(term)) return rational(floatOf(term)!);
    if (op === "i2f" || op === "u2f") return `(to_real ${this.integer(args[0], op === "i2f")})`;
    if (!givesFloat(op) || op === "ldexp") return undefined;
    const operands = args.map((arg) => this.real(arg));
    const [a, b, c] = operands;
    switch (op) {
      case "fadd":
        return `(+ ${a} ${b})`;
      case "fmul":
        return `(* ${a} ${b})`;
      case "ffma":
        return `(+ (* ${a} ${b}) ${c})`;
      case "fneg":
        return `(- ${a})`;
      case "fabs":
        return `(ite (< ${a} 0.0) (- ${a}) ${a})`;
      case "fmin":
        return `(ite (< ${a} ${b}) ${a} ${b})`;
      case "fmax":
        return `(ite (< ${a} ${b}) ${b} ${a})`;
      case "ffloor":
        return `(to_real ${floor(a)})`;
      case "fceil":
        return `(to_real ${ceiling(a)})`;
      case "ftrunc":
        return `(to_real ${truncated(a)})`;
      case "fround_even":
        return `(to_real ${nearestEven(a)})`;
      case "f2f":
      case "f2f_rtne":
      case "f2f_rtz":
        return a;
      case "fdiv":
        return this.application(op, operands, (r) => `(or (= ${b} 0.0) (= (* ${r} ${b}) ${a}))`);
      case "fsqrt":
        return this.application(op, operands, (r) => `(or (< ${a} 0.0) (and (>= ${r} 0.0) (= (* ${r} ${r}) ${a})))`);
      case "frsq":
        return this.application(
          op,
          operands,
          (r) => `(or (<= ${a} 0.0) (and (> ${r} 0.0) (= (* ${r} ${r} ${a}) 1.0)))`,
        );
      case "fexp2":
        return this.application(op, operands, (r) => `(> ${r} 0.0)`);
      case "flog2":
      case "fpow":
      case "fsin":
      case "fcos":
        return this.application(op, operands);
      default:
        return undefined;
    }
  }

  private condition(term: Term): string | undefined {
    const { op, args, name } = term;
    if (isConstant(term)) return String(term.value === 1);
    switch (op) {
      case "feq":
      case "flt":
      case "fge": {
        const [a, b] = args.map(floatOf);
        // Every real number compares with an infinity or a NaN as zero does.
        const special = [a, b].some((value) => value !== undefined && !Number.isFinite(value));
        if (special) return String({ feq: false, flt: (a ?? 0) < (b ?? 0), fge: (a ?? 0) >= (b ?? 0) }[op]);
        return `(${{ feq: "=", flt: "<", fge: ">=" }[op]} ${this.real(args[0])} ${this.real(args[1])})`;
      }
      case "f2i_fits":
      case "f2u_fits":
        return fits(truncated(this.real(args[0])), Number(name), op === "f2i_fits");
      default:
        return undefined;
    }
  }

  private count(term: Term, isSigned: boolean): string | undefined {
    const { op, args, width } = term;
    if (isConstant(term)) return whole(isSigned ? BigInt.asIntN(width, bigValue(term)) : bigValue(term));
    if (op === (isSigned ? "i2i" : "u2u") && width > args[0].width) return this.integer(args[0], isSigned);
    if (op !== "f2i" && op !== "f2u") return undefined;
    // Out of range it has no value, and where the other signedness reads it differently it is left arbitrary.
    const value = truncated(this.real(args[0]));
    return `(ite (and ${fits(value, width, true)} ${fits(value, width, false)}) ${value} ${
      isSigned === (op === "f2i") ? value : this.fresh("Int")
    })`;
  }
}

function fits(value: string, width: number, isSigned: boolean): string {
  const limit = 1n << BigInt(isSigned ? width - 1 : width);
  return `(and (<= ${whole(isSigned ? -limit : 0n)} ${value}) (< ${value} ${limit}))`;
}

function scriptFor({ premises, search, replace, isFloat }: Claim): string {
  const script = new Script();
  const agreements = search.map((x, i) => {
    const y = replace[i];
    const read = (term: Term): string => {
      if (term.width === 1) return script.bool(term);
      return isFloat ? script.real(term) : script.integer(term, x.bits.op !== "f2u" && y.bits.op !== "f2u");
    };
    const [given, needed] = [x, y].map(({ bits, defined }) => `${script.bool(defined)} ${script.domainOf(bits)}`);
    return `(=> (and ${given}) (and ${needed} (= ${read(x.bits)} ${read(y.bits)})))`;
  });
  const goal = [...premises.map((premise) => script.bool(premise)), `(not (and true ${agreements.join(" ")}))`];
  return [
    ...script.lines,
    `(assert (and true ${goal.join(" ")}))`,
    `(set-option :rlimit ${QUERY_LIMIT})`,
    "(check-sat)",
  ].join("\n");
}

export async function proveReals(claim: Claim): Promise<boolean> {
  try {
    // The verdict must be the first line: an error before it means that part of the script was left out.
    return (await z3.run(scriptFor(claim), HANG_MS))?.startsWith("unsat") ?? false;
  } catch (error) {
    if (error instanceof GiveUp) return false;
    throw error;
  }
}
