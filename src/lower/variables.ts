import { isNonZero, range, widenBool } from "../nir/spec/alu/idioms.js";
import { formatType } from "../nir/tree/glsl-type.js";
import type { Initializer, Type } from "../nir/tree/types.js";
import { isNegative } from "../core/primitives/float-format.js";
import { Unsupported, type Reg } from "../core/program.js";
import { atomic } from "./buffers.js";
import {
  hintFor,
  loadScalar,
  offsetBy,
  state,
  storeScalar,
  writtenComponents,
  type Call,
  type Context,
} from "./context.js";
import { indexed } from "./layout.js";
import { elementOf, memberOf, resolve, type Pointer } from "./pointer.js";
import type { Sides } from "./sides.js";
import { floatConstants } from "./survey.js";
import { systemVariable } from "./system-values.js";
import { atMediumPrecision, readInput, readOutput, samplingOffset, writeOutput } from "./varyings.js";

/** Whole-variable copies and initializers are unrolled, up to this many elements an array. */
const MAX_UNROLLED = 16384;

type Numeric = Extract<Type, { kind: "numeric" }>;

function vectorType({ type }: Pointer): Numeric {
  if (type.kind !== "numeric" || type.columns !== 1) throw new Unsupported(`a load or store of ${formatType(type)}`);
  return type;
}

function atItsPrecision(context: Context, pointer: Pointer, value: Reg): Reg {
  const isMedium = pointer.variable?.qualifiers.some((qualifier) => qualifier === "mediump" || qualifier === "lowp");
  return isMedium ? atMediumPrecision(context, value, vectorType(pointer).base) : value;
}

function loadSystemValue(context: Context, pointer: Pointer, name: string, count: number, bits: number): Reg[] {
  const [step] = pointer.steps;
  if (!step || !("index" in step) || step.index === undefined) return systemVariable(context, name, count, bits);
  return [context.e.pick(systemVariable(context, name, Math.min(step.length, 4), bits), step.index)];
}

/** `offset` is where in the pixel to interpolate an input, if not where its declaration says. */
export function load(context: Context, pointer: Pointer, count: number, bits: number, offset?: Reg[]): Reg[] {
  const { e } = context;
  const { home, variable } = pointer;
  if (home.kind === "system") return loadSystemValue(context, pointer, home.name, count, bits);
  const type = vectorType(pointer);
  const { place, stride, inBounds } = resolve(context, pointer);
  const at = variable?.qualifiers.find((qualifier) => qualifier === "centroid" || qualifier === "sample") ?? "pixel";

  const loadOne = (i: number): Reg => {
    const isLone = place.space.family === "inputs" && type.rows === 1 && pointer.steps.length === 0;
    const component = offsetBy(context, place, i * stride, isLone);
    if (place.space.family === "outputs") return readOutput(context, component, type.base, type.bits);
    if (place.space.family !== "inputs")
      return loadScalar(context, component, type.bits, hintFor(type.base, type.bits));
    const interpolated =
      context.stage === "fragment" && type.base === "float" && type.bits < 64 && variable?.interpolation !== "flat";
    const sampling = interpolated
      ? { mode: variable?.interpolation ?? "none", offset: offset ?? samplingOffset(context, at) }
      : undefined;
    return readInput(context, component, type.base, type.bits, sampling);
  };
  if (type.bits !== bits && type.base !== "bool") throw new Unsupported(`a ${bits}-bit load of ${formatType(type)}`);
  return range(count).map((i) => {
    const value = atItsPrecision(context, pointer, loadOne(i));
    return e.op("assuming", inBounds, type.base === "bool" ? widenBool(e, value, bits) : value);
  });
}

export function store(context: Context, pointer: Pointer, values: Reg[], components: number[]): void {
  const { e } = context;
  const type = vectorType(pointer);
  const { place, stride, inBounds } = resolve(context, pointer);
  if (place.space.kind === "input") throw new Unsupported(`a store to ${place.space.name}`);
  e.require(inBounds);
  for (const i of components) {
    const value = type.base === "bool" ? isNonZero(e, values[i]) : values[i];
    if (e.bitsOf(value) !== (type.base === "bool" ? 1 : type.bits))
      throw new Unsupported(`a ${e.bitsOf(value)}-bit store to ${formatType(type)}`);
    const component = offsetBy(context, place, i * stride);

    if (place.space.family === "outputs")
      writeOutput(context, component, type.base, atItsPrecision(context, pointer, value));
    else storeScalar(context, component, value);
  }
}

function unrolled(length: number): number[] {
  if (length > MAX_UNROLLED) throw new Unsupported(`a copy of more than ${MAX_UNROLLED} elements`);
  return range(length);
}

function membersOf(context: Context, name: string): Map<string, Type> {
  // A list, since the order counts.
  return new Map(
    context.pair.ask(({ own, other }) => [other, own].flatMap(({ members }) => [...(members.get(name) ?? [])])),
  );
}

function withWildcard(pointer: Pointer, index: Reg): Pointer {
  const at = pointer.steps.findIndex((step) => "length" in step && step.index === undefined);
  return { ...pointer, steps: pointer.steps.map((step, i) => (i === at ? { ...step, index } : step)) };
}

const UNSEEN_MEMBER: Type = { kind: "numeric", base: "uint", bits: 32, rows: 1, columns: 1 };

function copy(context: Context, to: Pointer, from: Pointer): void {
  const { e } = context;
  const { type } = to;
  const wildcard = to.steps.find((step) => "length" in step && step.index === undefined);
  if (wildcard && "length" in wildcard) {
    for (const i of unrolled(wildcard.length))
      copy(context, withWildcard(to, e.word(i)), withWildcard(from, e.word(i)));
  } else if (type.kind === "numeric" && type.columns === 1) {
    store(context, to, load(context, from, type.rows, type.base === "bool" ? 1 : type.bits), range(type.rows));
  } else if (type.kind === "struct") {
    // Members that neither shader names matter only if the copy can be seen from outside.
    if (to.home.kind !== "name" || to.home.space.kind !== "scratch") {
      context.caveats.add(`struct ${type.name} is copied whole, and the text does not list its members`);
    }
    const members = membersOf(context, type.name);
    if (members.size === 0) members.set("(members)", UNSEEN_MEMBER);
    for (const [field, member] of members) copy(context, memberOf(to, field, member), memberOf(from, field, member));
  } else {
    const inner = indexed(type);
    if (!inner) throw new Unsupported(`a copy of ${formatType(type)}`);
    for (const i of unrolled(inner.length)) copy(context, elementOf(to, e.word(i)), elementOf(from, e.word(i)));
  }
}

/** The bits of the one constant of either shader that prints as this decimal, if there is just one. */
function bitsPrintedAs({ own, other }: Sides, value: number, bits: number): bigint | undefined {
  let found: bigint | undefined;
  for (const constants of [floatConstants(own, bits), floatConstants(other, bits)]) {
    for (const constant of constants) {
      if (!(Math.abs(constant.value - value) <= 5.000001e-7) || isNegative(constant.value) !== isNegative(value))
        continue;
      if (found !== undefined && found !== constant.bits) return undefined;
      found = constant.bits;
    }
  }
  return found;
}

/** Mesa prints a float initializer to six decimals. A constant of either shader that prints the same has its bits. */
function decimalConstant(context: Context, text: string, bits: number): Reg {
  const { e } = context;
  const value = Number(text.replace(/inf/, "Infinity"));
  if (!Number.isFinite(value)) return e.float(value, bits);
  const exact = context.pair.ask((sides) => bitsPrintedAs(sides, value, bits));
  if (exact !== undefined) return e.int(exact, bits);
  const dst = e.fresh(bits);
  e.emit({ kind: "approximate", dst, value, slack: 5e-7 });
  return dst;
}

function scalarConstant(context: Context, text: string, type: Numeric): Reg {
  if (type.base === "bool") return context.e.int(text === "true" ? 1 : 0, 1);
  if (text === "null") return context.e.int(0, type.bits);
  if (type.base === "float" && !text.startsWith("0x")) return decimalConstant(context, text, type.bits);
  if (!/^(0x[0-9a-f]+|-?\d+)$/i.test(text)) throw new Unsupported(`the initializer ${text}`);
  return context.e.int(BigInt(text), type.bits);
}

function scalarsOf(initializer: Initializer, texts: string[]): string[] {
  if (typeof initializer === "string") texts.push(initializer);
  else for (const part of initializer) scalarsOf(part, texts);
  return texts;
}

export function initialize(context: Context, pointer: Pointer, initializer: Initializer): void {
  const { type } = pointer;
  if (type.kind === "numeric") {
    const texts = scalarsOf(initializer, []);
    for (const column of range(type.columns)) {
      const values = range(type.rows).map((row) =>
        scalarConstant(context, texts[column * type.rows + row] ?? texts[0], type),
      );
      store(context, type.columns > 1 ? elementOf(pointer, context.e.word(column)) : pointer, values, range(type.rows));
    }
  } else if (type.kind === "array") {
    for (const i of unrolled(type.length)) {
      initialize(
        context,
        elementOf(pointer, context.e.word(i)),
        Array.isArray(initializer) ? initializer[i] : initializer,
      );
    }
  } else if (type.kind === "struct") {
    const members = membersOf(context, type.name);
    if (initializer === "null")
      return members.forEach((member, field) => initialize(context, memberOf(pointer, field, member), "null"));
    if (members.size > 1 || initializer.length > 1) {
      throw new Unsupported(`the initializer of struct ${type.name}, whose members the text does not put in order`);
    }
    members.forEach((member, field) => initialize(context, memberOf(pointer, field, member), initializer[0]));
  }
}

export function lowerVariableAccess(context: Context, call: Call): Reg[] {
  const target = call.pointer("deref");
  // A subroutine's type prints like a struct's, and holds one number.
  const isSubroutine = target.type.kind === "struct" && /^(load|store)$/.test(call.op.subject);
  const pointer = isSubroutine ? memberOf(target, "(members)", UNSEEN_MEMBER) : target;
  const { components, bits } = call.def;
  switch (call.op.subject) {
    case "load":
      return load(context, pointer, components, bits);
    case "store":
      store(context, pointer, call.vector("value"), writtenComponents(call, call.vector("value").length));
      return [];
    case "copy":
      copy(context, pointer, call.pointer("source"));
      return [];
    case "atomic": {
      const { place, inBounds } = resolve(context, pointer);
      context.e.require(inBounds);
      return [atomic(context, call, place)];
    }
    case "length": {
      const { space, keys } = resolve(context, elementOf(pointer, context.e.word(0))).place;
      return [state(context, `length of ${space.name}`, { hint: "extent", keys, family: "driver" })];
    }
    default:
      return load(context, pointer, components, bits, samplingOffset(context, call.op.subject, call));
  }
}
