/** What older releases fold into one ALU instruction, as the separate instructions of today. */
import type { Alu, AluSrc, Def } from "../tree/types.js";
import { identity, type Scope } from "./scope.js";
import { aluOp } from "../spec/alu/index.js";
import { isIdentity } from "../tree/swizzle.js";
import { type RegisterWrite, storeRegister } from "./legacy-registers.js";

const FLOAT_COMPARISON =
  /^(?:f(?:lt|ge|eq|neu|ltu|geu|equ|neo|ord|unord)(?:8|16|32)?|s(?:lt|ge|eq|ne)|b\d*(?:all_fequal|any_fnequal)\d+|f(?:all_equal|any_nequal)\d+)$/;
const DERIVATIVE = /^fdd[xy](?:_fine|_coarse)?$/;

/** What `op!` meant: an exact comparison also had to respect NaN and infinity. */
export function exactFlags(op: string): string[] {
  return FLOAT_COMPARISON.test(op) ? ["exact", "preserve_inf", "preserve_nan"] : ["exact"];
}

/** The flags that the shader's float controls put on an instruction. */
export function preservedFlags(scope: Scope, op: string, bits: number, srcs: AluSrc[]): string[] {
  const signature = aluOp(op);
  const widths = srcs.map((src, i) => (signature?.srcs[i]?.type === "float" ? scope.defs.get(src.value)?.bits : 0));
  if (signature?.dest.type === "float") widths.push(bits);
  return widths.flatMap((width) => scope.preserved.get(width ?? 0) ?? []);
}

function unary(scope: Scope, op: string, src: AluSrc, flags: string[] = [], def?: Def): Def {
  def ??= scope.fresh(src.swizzle.length, scope.defs.get(src.value)?.bits ?? 32);
  scope.emit({ kind: "alu", def, op, srcs: [src], flags, line: undefined });
  return def;
}

/** `-x` and `abs(x)` on source `position` of `op`. */
export function applyModifier(
  scope: Scope,
  modifier: "neg" | "abs",
  op: string,
  position: number,
  src: AluSrc,
): AluSrc {
  const type = aluOp(op)?.srcs[position]?.type ?? "float";
  return scope.whole(unary(scope, (type === "float" ? "f" : "i") + modifier, src).id);
}

/** The derivative intrinsics that replaced the opcodes had none of these. */
const isFloatRule = (flag: string): boolean => flag === "exact" || flag.startsWith("preserve_");

export type Operation = Pick<Alu, "op" | "srcs" | "flags"> & { saturate: boolean };

export function emitAlu(scope: Scope, def: Def, { op, srcs, flags, saturate }: Operation): void {
  const result = saturate ? scope.fresh(def.components, def.bits) : def;
  if (srcs.length === 1 && op.startsWith("fdd") && DERIVATIVE.test(op) && flags.every(isFloatRule)) {
    const [src] = srcs;
    const whole = isIdentity(src.swizzle, scope.defs.get(src.value)?.components);
    const value = whole ? src.value : unary(scope, "mov", src).id;
    scope.emit({ kind: "intrinsic", def: result, name: op.slice(1), srcs: [value], indices: {} });
  } else scope.emit({ kind: "alu", def: result, op, srcs, flags, line: undefined });
  if (saturate) unary(scope, "fsat", scope.whole(result.id), flags.includes("exact") ? ["exact"] : [], def);
}

/**
 * Under a write mask the text gives a per-component source one letter for each component written, so `r0.yw = mov
 * a.xz` puts a.x in r0.y. `store_reg` wants a value as wide as the register, with each component in its own place.
 */
export function emitAluToRegister(scope: Scope, write: RegisterWrite, operation: Operation): void {
  const { mask, register } = write;
  const signature = aluOp(operation.op);
  const channels = identity(register.components);
  const fixedWidth = signature?.dest.components ?? 0;
  let value = scope.fresh(fixedWidth || register.components, register.bits);
  const srcs = operation.srcs.map(({ value, swizzle }, i) => {
    const perComponent = !fixedWidth && !signature?.srcs[i]?.components && swizzle.length === mask.length;
    return { value, swizzle: perComponent ? channels.map((c) => swizzle[Math.max(mask.indexOf(c), 0)]) : swizzle };
  });
  emitAlu(scope, value, { ...operation, srcs });
  if (value.components !== register.components) {
    value = unary(scope, "mov", { value: value.id, swizzle: channels.map((c) => (c < fixedWidth ? c : 0)) });
  }
  storeRegister(scope, write, value);
}
