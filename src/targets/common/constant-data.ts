/**
 * A local array that only holds constants moves into the shader's constant data, whose bytes are not printed. The
 * newer shader's loads are given those that the older stored, in Mesa's natural layout, which has no padding.
 */
import type { Space } from "../../core/resources.js";
import { placeAt, spaceFor, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { storeScalar } from "../../lower/memory/access.js";
import { loadElements, locator } from "../../lower/memory/buffers.js";
import { indexed } from "../../lower/memory/layout.js";
import type { Survey } from "../../lower/survey.js";
import type { Deref, Intrinsic, Type, ValueId } from "../../nir/tree/types.js";
import { listingOf, type Listing } from "./listing.js";

type Scalar = [byte: number, bits: number, value: bigint];

const bytesIn = (bits: number): number => (bits === 1 ? 4 : bits / 8);

/** NaN if the text does not say. */
function sizeOf(type: Type): number {
  if (type.kind === "array") return type.length * sizeOf(type.element);
  return type.kind === "numeric" ? type.rows * type.columns * bytesIn(type.base === "bool" ? 1 : type.bits) : NaN;
}

/** The local variable that a pointer is into, and how far: NaN unless its indices are constant. */
function placeOf(listing: Listing, pointer: ValueId): { root: Deref; name: string; byte: number } | undefined {
  const { instr } = listing.originOf(pointer);
  if (instr?.kind !== "deref" || instr.mode !== "function_temp") return undefined;
  const { step, type } = instr;
  if (step.kind === "var") return { root: instr, name: step.name, byte: 0 };
  const parent = step.kind === "array" ? placeOf(listing, step.parent) : undefined;
  if (step.kind !== "array" || !parent) return undefined;
  return { ...parent, byte: parent.byte + ("literal" in step.index ? step.index.literal : NaN) * sizeOf(type) };
}

/** By name, the contents of the local arrays that are only given constants. */
function constantArrays(listing: Listing): Map<string, Scalar[]> {
  const [arrays, others] = [new Map<string, Scalar[]>(), new Set<string>()];
  for (const { srcs, indices } of listing.named("store_deref")) {
    const place = placeOf(listing, srcs[0]);
    if (!place || !indexed(place.root.type)) continue;
    const { instr: value } = listing.originOf(srcs[1]);
    const isWhole = value?.kind === "const" && value.def.id === srcs[1];
    if (!isWhole || Number.isNaN(place.byte)) others.add(place.name);
    if (!isWhole) continue;
    const scalars = arrays.get(place.name) ?? arrays.set(place.name, []).get(place.name)!;
    for (const letter of indices.wrmask ?? "") {
      const [i, { bits }] = ["xyzw".indexOf(letter), value.def];
      if (value.values[i] === undefined) others.add(place.name);
      else scalars.push([place.byte + i * bytesIn(bits), bits, value.values[i]]);
    }
  }
  return new Map([...arrays].filter(([name]) => !others.has(name)));
}

const shapeOf = ({ def }: Intrinsic, size: number): string => `${size} ${def?.components} ${bytesIn(def?.bits ?? 0)}`;

/** The loads keep their order. Small arrays go too, but into arithmetic, so the counts must agree for each shape. */
function dataOf(before: Survey, after: Survey): Scalar[] | undefined {
  const [older, newer] = [listingOf(before), listingOf(after)];
  const arrays = constantArrays(older);
  const loads = newer.named("load_constant");
  const unmatched = new Map(loads.map((load) => [shapeOf(load, Number(load.indices.range)), [] as string[]]));
  for (const load of older.named("load_deref")) {
    const place = placeOf(older, load.srcs[0]);
    if (place && arrays.has(place.name)) unmatched.get(shapeOf(load, sizeOf(place.root.type)))?.push(place.name);
  }
  const byBase = new Map<number, string>();
  for (const load of loads) {
    const name = unmatched.get(shapeOf(load, Number(load.indices.range)))!.shift();
    if (name === undefined) return undefined;
    if (!byBase.has(Number(load.indices.base))) byBase.set(Number(load.indices.base), name);
  }
  if ([...unmatched.values()].some((names) => names.length > 0)) return undefined;
  return [...byBase].flatMap(([base, name]) =>
    arrays.get(name)!.map(([byte, bits, value]): Scalar => [base + byte, bits, value]),
  );
}

const TRAITS = { kind: "scratch", family: "fixed", perLane: true } as const;
const dataSpace = (context: Context): Space =>
  spaceFor(context, { kind: "private", name: "constant data" }, () => TRAITS);

export const CONSTANT_DATA: Convention<Scalar[]> = {
  name: "constant data",

  recognise(before, after) {
    if (!after.operations.has("load_constant") || before.operations.has("load_constant")) return undefined;
    const data = dataOf(before, after);
    return data && { after: data, assumption: "the constant data holds the arrays that it replaces" };
  },

  begin(context, data) {
    const { e } = context;
    for (const [byte, bits, value] of data)
      storeScalar(context, placeAt(dataSpace(context), [], e.word(byte)), e.int(value, bits));
  },

  intrinsic(context, _, call, next) {
    if (call.name !== "load_constant") return next(call);
    const locate = locator(context, call, "constant");
    return loadElements(context, call, (bytes) => {
      const element = locate(bytes);
      return { ...element, place: { ...element.place, space: dataSpace(context) } };
    });
  },
};
