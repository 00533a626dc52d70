import type { Shader } from "../../src/nir/tree/types.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { expandShorthand } from "../machine/shorthand.js";
import type { Expression, Type } from "./expression.js";

/** What `carried` and `turn` stand for. */
type Scope = Partial<Record<Type | "turn", string>>;

const MAX_TURNS = 3;

class Writer {
  readonly lines: string[] = [];
  readonly declarations: string[] = [];
  private values = 0;
  private block = 0;

  private fresh(): string {
    return `%v${this.values++}`;
  }

  private define(size: string, text: string): string {
    const name = this.fresh();
    this.lines.push(`${size} ${name} = ${text}`);
    return name;
  }

  /** Writes a line that ends the current block, and returns that block's name. */
  private brace(line: string): string {
    this.lines.push(line);
    return `b${this.block++}`;
  }

  value({ type, op, args }: Expression, scope: Scope): string {
    const size = type === "bool" ? "1" : "32";
    if (op[0] === "#") return op;
    if (op === "turn") return scope.turn ?? "#2";
    if (op === "carried") return scope[type] ?? this.input(type, 0);
    if (op.startsWith("input")) return this.input(type, Number(op.at(-1)));
    if (op === "branch") return this.branch(size, args, scope);
    if (op === "loop" || op === "unrolled") {
      const bound = this.define("32", `iand ${this.value(args[0], scope)}, #${MAX_TURNS}`);
      return this[op](bound, this.value(args[1], scope), args[2], scope);
    }
    const operands = args.map((arg) => this.value(arg, scope));
    if (op === "spill") return this.spill(type, size, operands[0]);
    if (op !== "dot" && !op.startsWith("lanes:")) return this.define(size, `${op} ${operands.join(", ")}`);

    const pairs = [0, 2].map((i) => this.define("32x2", `vec2 ${operands[i]}, ${operands[i + 1]}`)).join(", ");
    if (op === "dot") return this.define("32", `fdot2 ${pairs}`);
    const both = this.define("32x2", `${op.split(":")[1]} ${pairs}`);
    return this.define("32", `${type[0]}sub ${both}.x, ${both}.y`);
  }

  private input(type: Type, component: number): string {
    const location = `VERT_ATTRIB_GENERIC${type === "float" ? 0 : 1}`;
    return this.define(
      "32",
      `@load_input (#0) (base=0, range=1, component=${component}, dest_type=${type}32, io location=${location} slots=1)`,
    );
  }

  private branch(size: string, [condition, then, otherwise]: Expression[], scope: Scope): string {
    this.brace(`if ${this.value(condition, scope)} {`);
    const [a, fromThen] = [this.value(then, scope), this.brace("} else {")];
    const [b, fromElse] = [this.value(otherwise, scope), this.brace("}")];
    return this.define(size, `phi ${fromThen}: ${a}, ${fromElse}: ${b}`);
  }

  private loop(bound: string, first: string, next: Expression, scope: Scope): string {
    const entry = this.brace("loop {");
    const [turn, carried, header] = [this.fresh(), this.fresh(), this.lines.length];
    this.brace(`if ${this.define("1", `uge ${turn}, ${bound}`)} {`);
    this.lines.push("break");
    this.brace("} else {");
    this.brace("}");
    const updated = this.value(next, { ...scope, turn, [next.type]: carried });
    const counted = this.define("32", `iadd ${turn}, #1`);
    const last = this.brace("}");
    const phis = [
      `32 ${turn} = phi ${entry}: #0, ${last}: ${counted}`,
      `32 ${carried} = phi ${entry}: ${first}, ${last}: ${updated}`,
    ];
    this.lines.splice(header, 0, ...phis);
    return carried;
  }

  private unrolled(bound: string, first: string, next: Expression, scope: Scope): string {
    let carried = first;
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      this.brace(`if ${this.define("1", `ult #${turn}, ${bound}`)} {`);
      const updated = this.value(next, { ...scope, turn: `#${turn}`, [next.type]: carried });
      carried = this.define("32", `phi ${this.brace("} else {")}: ${updated}, ${this.brace("}")}: ${carried}`);
    }
    return carried;
  }

  private spill(type: Type, size: string, value: string): string {
    const name = `temp${this.declarations.length}`;
    this.declarations.push(`decl_var shader_temp INTERP_MODE_NONE none ${type} ${name}`);
    const deref = this.define("32", `deref_var &${name} (shader_temp ${type})`);
    this.lines.push(`@store_deref (${deref}, ${value}) (wrmask=x, access=none)`);
    return this.define(size, `@load_deref (${deref}) (access=none)`);
  }
}

/** A vertex shader that outputs the expression. */
export function textOf(result: Expression): string {
  const writer = new Writer();
  const value = writer.value(result, {});
  const indices = `base=0, range=1, wrmask=x, component=0, src_type=${result.type}32, io location=VARYING_SLOT_VAR0 slots=1`;
  const body = [...writer.lines, `@store_output (${value}, #0) (${indices})`];
  return expandShorthand("VERTEX", writer.declarations.join("\n"), body.join("\n"));
}

export const shaderOf = (result: Expression): Shader => parseShader(textOf(result));
