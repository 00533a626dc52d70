/** Uniforms that hold a constant array. The application cannot set them, so their initializers are their values. */
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { below, fold, plus } from "../../nir/spec/alu/idioms.js";
import { placeAt, spaceFor, type Context } from "../context.js";
import { loadScalar } from "./access.js";
import { holdsStruct, indexed, sizeOf } from "./layout.js";
import type { Home } from "./pointer.js";
import { looseUniforms, uniformLayout } from "./uniforms.js";

/** Laid out as in the default block, where the shader reads it from there. */
export function constantUniformHome(context: Context, { name }: DecodedVariable): Home {
  const id = { kind: "private", name: `constant uniform ${name}` } as const;
  const traits = { kind: "scratch", family: "fixed", perLane: true } as const;
  if (!context.own.numbered.has("uniform")) return { kind: "name", id, traits: { ...traits, scalars: true } };
  return { kind: "address", space: spaceFor(context, id, () => traits), start: 0, layout: uniformLayout(context) };
}

/** The bytes of the default block that a variable takes. */
function extentOf(context: Context, variable: DecodedVariable): { start: number; size: number } {
  if (holdsStruct(variable)) throw new Unsupported(`the members of uniform ${variable.baseName}`);
  const start = (variable.driverLocation ?? 0) * context.reading.uniformUnit;
  return { start, size: sizeOf(variable.type, uniformLayout(context)) };
}

function placeIn(context: Context, table: DecodedVariable, address: Reg): { place: Place; isInside: Reg } {
  const { start, size } = extentOf(context, table);
  const { space } = constantUniformHome(context, table) as Extract<Home, { kind: "address" }>;
  const offset = plus(context.e, address, -start);
  return { place: placeAt(space, [], offset), isInside: below(context.e, offset, size) };
}

const isIndexable = ({ type }: DecodedVariable): boolean =>
  type.kind === "numeric" ? type.columns > 1 : type.kind === "struct" || indexed(type) !== undefined;

/** A scalar of the default block. `loadOther` reads it where it is not part of a constant array. */
export function loadFromDefaultBlock(context: Context, address: Reg, bits: number, loadOther: () => Reg): Reg {
  const { e, own, binding } = context;
  if (binding.constantUniforms.size === 0) return loadOther();
  const isConstant = ({ name }: DecodedVariable): boolean => binding.constantUniforms.has(name);
  const tables = looseUniforms(own).filter(isConstant);
  const places = tables.map((table) => placeIn(context, table, address));
  const load = (place: Place): Reg => e.annotated(undefined, () => loadScalar(context, place, bits));
  if (e.constants.has(address)) {
    const found = places.find(({ isInside }) => e.known(isInside));
    return found ? load(found.place) : loadOther();
  }
  context.caveats.add("the text does not say which uniform a computed address is in");
  const indexable = looseUniforms(own).filter(isIndexable);
  // An index that leaves its array may land in another, and the sides need not have the same neighbours.
  if (indexable.length > 1) context.notes.layouts.set("constants", { key: "indexed", isUncertain: true });
  const other = indexable.length > tables.length ? loadOther() : e.fresh(bits);
  const value = places.reduce((rest, { place, isInside }) => e.op("select", isInside, load(place), rest), other);
  if (indexable.length > tables.length) return value;
  const insides = places.map(({ isInside }) => isInside);
  return e.op("assuming", fold(e, "ior", insides), value);
}
