import { aluOp } from "../spec/alu/index.js";
import { formatType } from "../tree/glsl-type.js";
import { defOf, usesOf } from "../tree/traverse.js";
import type { Alu, Call, Const, Deref, Instr, Intrinsic, Phi, Tex } from "../tree/types.js";
import { type Context, sizeOf } from "./context.js";

const BIT_SIZES = [1, 8, 16, 32, 64];
const COMPONENT_COUNTS = [1, 2, 3, 4, 5, 8, 16];

/** Checks one instruction against its operands' definitions, wherever they are. */
export function checkInstr(instr: Instr, context: Context): void {
  const { report, definitions } = context;
  const def = defOf(instr);
  if (def && !(BIT_SIZES.includes(def.bits) && COMPONENT_COUNTS.includes(def.components))) {
    report("size", `%${def.id} has size ${sizeOf(def)}, which NIR does not have`, instr);
  }
  for (const value of usesOf(instr))
    if (!definitions.has(value)) return report("definition", `%${value} is not defined`, instr);
  switch (instr.kind) {
    case "const":
      return checkConst(instr, context);
    case "alu":
      return checkAlu(instr, context);
    case "deref":
      return checkDeref(instr, context);
    case "intrinsic":
      return checkIntrinsic(instr, context);
    case "tex":
      return checkTex(instr, context);
    case "phi":
      return checkPhiSizes(instr, context);
    case "call":
      return checkCall(instr, context);
    case "undef":
    case "jump":
      return;
  }
}

function checkConst(constant: Const, { report }: Context): void {
  const { def, values } = constant;
  if (values.length !== def.components || values.some((value) => BigInt.asUintN(def.bits, value) !== value)) {
    report("size", `the values of constant %${def.id} do not fit its size, ${sizeOf(def)}`, constant);
  }
}

function checkAlu(alu: Alu, { report, definitions }: Context): void {
  const { op, srcs, def } = alu;
  for (const { value, swizzle } of srcs) {
    const source = definitions.get(value)!.def;
    if (readsBeyond(swizzle, source.components)) {
      report("size", `${op} reads a component that %${value}, of size ${sizeOf(source)}, does not have`, alu);
    }
  }
  const signature = aluOp(op);
  if (!signature) return;
  if (srcs.length !== signature.srcs.length) {
    return report("operands", `${op} takes ${signature.srcs.length} sources, not ${srcs.length}`, alu);
  }
  let width = 0;
  // The result comes after the sources.
  for (let i = 0; i <= srcs.length; i++) {
    const isSource = i < srcs.length;
    const operand = isSource ? signature.srcs[i] : signature.dest;
    const { id, bits } = isSource ? definitions.get(srcs[i].value)!.def : def;
    const components = isSource ? srcs[i].swizzle.length : def.components;
    if (operand.bits === 0) width ||= bits;
    const wanted = { bits: operand.bits || width, components: operand.components || def.components };
    if (bits !== wanted.bits || components !== wanted.components)
      report("size", `${op} has ${sizeOf({ bits, components })} for %${id} where it needs ${sizeOf(wanted)}`, alu);
  }
}

function readsBeyond(swizzle: number[], components: number): boolean {
  for (let i = 0; i < swizzle.length; i++) if (swizzle[i] >= components) return true;
  return false;
}

function checkDeref(deref: Deref, { report, definitions, variables }: Context): void {
  const { step, def } = deref;
  if (step.kind === "cast") return;
  if (step.kind === "var") {
    const variable = variables.get(step.name);
    if (!variable) report("variable", `variable ${step.name} is not declared`, deref);
    else if (variable.mode !== deref.mode) {
      report("variable", `variable ${step.name} is ${variable.mode}, not ${deref.mode}`, deref);
    } else if (variable.type !== deref.type && formatType(variable.type) !== formatType(deref.type)) {
      report("variable", `variable ${step.name} is ${formatType(variable.type)}, not ${formatType(deref.type)}`, deref);
    }
    return;
  }
  const parent = definitions.get(step.parent)!.instr;
  if (parent.kind !== "deref") {
    if (!isRegisterLoad(parent)) report("deref", `%${def.id} extends %${step.parent}, which is not a deref`, deref);
    return;
  }
  const { type } = parent;
  const isIndexable =
    type.kind === "array" || (type.kind === "numeric" && type.rows > 1) || formatType(type).startsWith("coopmat");
  if (step.kind === "struct" ? type.kind !== "struct" : step.kind !== "ptr_as_array" && !isIndexable) {
    report(
      "deref",
      `%${def.id} takes ${step.kind === "struct" ? "a member" : "an element"} of a ${formatType(type)}`,
      deref,
    );
  }
  if ("index" in step && "value" in step.index && definitions.get(step.index.value)!.def.components !== 1) {
    report("size", `the array index %${step.index.value} is a vector`, deref);
  }
}

/** Out of SSA, a deref may pass through a register. */
function isRegisterLoad(instr: Instr): boolean {
  return instr.kind === "intrinsic" && instr.name.startsWith("load_reg");
}

function checkIntrinsic(intrinsic: Intrinsic, { report, definitions, vocabulary }: Context): void {
  const { name, srcs, def } = intrinsic;
  const signature = vocabulary.intrinsics.get(name);
  if (!signature?.roles) return;
  const [least, most] = [signature.leastSources, signature.roles.length];
  if (srcs.length < least || srcs.length > most) {
    return report(
      "operands",
      `@${name} takes ${least < most ? `${least} to ` : ""}${most} sources, not ${srcs.length}`,
      intrinsic,
    );
  }
  if (signature.hasDest !== (def !== undefined)) {
    return report("operands", `@${name} ${signature.hasDest ? "needs a" : "has no"} result`, intrinsic);
  }
  if (name !== "load_deref" && name !== "store_deref") return;
  const place = definitions.get(srcs[0])!.instr;
  if (place.kind !== "deref") {
    if (place.kind === "const" || place.kind === "alu")
      report("deref", `@${name} needs a deref, not %${srcs[0]}`, intrinsic);
    return;
  }
  const { type } = place;
  const value = def ?? definitions.get(srcs[1])!.def;
  // Booleans change width while their type stays.
  if (
    type.kind === "numeric" &&
    (value.components !== type.rows || (type.base !== "bool" && value.bits !== type.bits))
  ) {
    report("size", `@${name} moves ${sizeOf(value)} through a ${formatType(type)}`, intrinsic);
  }
}

function checkTex(tex: Tex, { report }: Context): void {
  const repeated = tex.srcs.find(({ role }, i) => tex.srcs.findIndex((src) => src.role === role) < i);
  if (repeated) report("operands", `${tex.op} has two ${repeated.role} sources`, tex);
}

function checkPhiSizes(phi: Phi, { report, definitions }: Context): void {
  for (const { value } of phi.srcs) {
    const source = definitions.get(value)!.def;
    if (source.bits === phi.def.bits && source.components === phi.def.components) continue;
    report("size", `phi %${phi.def.id} is ${sizeOf(phi.def)} but its source %${value} is ${sizeOf(source)}`, phi);
  }
}

function checkCall(call: Call, { report, definitions, shader }: Context): void {
  const overloads = shader.functions.filter((func) => func.name === call.callee);
  if (overloads.length === 0) return report("call", `function ${call.callee} is not declared`, call);
  const args = call.args.map((arg) => definitions.get(arg)!.def);
  const fits = overloads.some(
    ({ params }) =>
      params.length === args.length &&
      params.every((param, i) => param.bits === 0 || sizeOf(param) === sizeOf(args[i])),
  );
  if (!fits) report("call", `function ${call.callee} does not take (${args.map(sizeOf).join(", ")})`, call);
}
