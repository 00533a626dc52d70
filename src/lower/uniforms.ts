import type { Variable } from "../nir/tree/types.js";
import type { Place, Reg, Space } from "../core/program.js";
import { placeAt, spaceFor, type Context } from "./context.js";
import { pathTo, type Layout } from "./layout.js";
import type { Sides } from "./sides.js";
import { baseName, namesake, opaqueName, type Survey } from "./survey.js";

export const uniformLayout = (context: Context): Layout => (context.reading.uniformUnit === 16 ? "slots" : "packed");

function looseUniforms({ shader }: Survey): Variable[] {
  return shader.variables.filter((variable) => variable.mode === "uniform" && !opaqueName(variable.type));
}

/** The variable that holds a byte of the default block, unless the declarations leave that unclear. */
function ownerOf(context: Context, side: Survey, address: number): { variable: Variable; offset: number } | undefined {
  const start = (variable: Variable): number => (variable.driverLocation ?? 0) * context.reading.uniformUnit;
  const earlier = looseUniforms(side).filter((variable) => start(variable) <= address);
  const nearest = Math.max(...earlier.map(start));
  const owners = earlier.filter((variable) => start(variable) === nearest);
  return owners.length === 1 ? { variable: owners[0], offset: address - nearest } : undefined;
}

function nameOf(context: Context, variable: Variable, offset: number): string {
  return `uniform ${baseName(variable.name)}${pathTo(variable.type, uniformLayout(context), offset)}`;
}

/** The default block: loose uniforms at their driver locations, whether read as such or as UBO 0. */
export function uniformSpace(context: Context): Space {
  return spaceFor(context, "uniforms", () => ({
    kind: "input",
    family: "constants",
    perLane: false,
    describe(_, address) {
      const { older, own, other } = context.namers;
      const side = [older, own, other].find(({ numbered }) => numbered.has("uniform"));
      const owner = side && ownerOf(context, side, address);
      return owner ? nameOf(context, owner.variable, owner.offset) : `uniform at byte ${address}`;
    },
  }));
}

const layoutOf = (side: Survey): string =>
  looseUniforms(side)
    .map((variable) => `${baseName(variable.name)}=${variable.driverLocation}`)
    .sort()
    .join();

function isLaidOutAlike(a: Survey, b: Survey): boolean {
  const [ours, theirs] = [looseUniforms(a), looseUniforms(b)];
  const isSame = (each: Variable, i: number): boolean =>
    each.name === theirs[i].name && each.driverLocation === theirs[i].driverLocation;
  return (ours.length === theirs.length && ours.every(isSame)) || layoutOf(a) === layoutOf(b);
}

/** Whether both shaders address the default block by number, and the older one lays it out differently. */
function uniformsMoved({ own, older }: Sides): boolean {
  return own !== older && own.numbered.has("uniform") && older.numbered.has("uniform") && !isLaidOutAlike(own, older);
}

/** A byte of this shader's default block. Where the older shader keeps that variable elsewhere, it is that place. */
export function uniformPlace(context: Context, address: Reg): Place {
  const { e, own } = context;
  const place = placeAt(uniformSpace(context), [], address);
  if (!context.pair.askOnce(uniformsMoved)) return place;

  const byte = e.known(address);
  const owner = byte === undefined ? undefined : ownerOf(context, own, byte);
  if (!owner || !namesake(own, owner.variable)) {
    context.notes.layouts.set("constants", { key: "moved", isUncertain: true });
    context.caveats.add("the uniforms moved, and one is read at an address that cannot be traced to its variable");
    return place;
  }
  const twin = context.pair.ask(({ older }) => namesake(older, owner.variable));
  if (twin)
    return { ...place, address: e.word((twin.driverLocation ?? 0) * context.reading.uniformUnit + owner.offset) };
  const space = spaceFor(context, `uniform ${baseName(owner.variable.name)}`, () => ({
    kind: "input",
    family: "constants",
    perLane: false,
    byName: true,
    variable: baseName(owner.variable.name),
    describe: (_, offset) => nameOf(context, owner.variable, offset),
  }));
  return { space, keys: [], address: e.word(owner.offset) };
}
