import type { Variable } from "../../ir/types.js";
import type { Place, Reg, Space } from "../program.js";
import { spaceFor, type Context } from "./context.js";
import { pathTo, type Layout } from "./layout.js";
import { baseName, namesake, opaqueName, type Survey } from "./survey.js";

export const uniformLayout = (context: Context): Layout => (context.uniformUnit === 16 ? "slots" : "packed");

function looseUniforms({ shader }: Survey): Variable[] {
  return shader.variables.filter((variable) => variable.mode === "uniform" && !opaqueName(variable.type));
}

/** The variable that holds a byte of the default block, unless the declarations leave that unclear. */
function ownerOf(context: Context, side: Survey, address: number): { variable: Variable; offset: number } | undefined {
  const start = (variable: Variable): number => (variable.driverLocation ?? 0) * context.uniformUnit;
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
      const side = [context.older, context.own, context.other].find(({ numbered }) => numbered.has("uniform"));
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

/** Whether both shaders address the default block by number, and lay it out differently. */
export function uniformsMoved({ own, other }: Pick<Context, "own" | "other">): boolean {
  return own.numbered.has("uniform") && other.numbered.has("uniform") && layoutOf(own) !== layoutOf(other);
}

/** A byte of this shader's default block. Where the older shader keeps that variable elsewhere, it is that place. */
export function uniformPlace(context: Context, address: Reg): Place {
  const { e, own, older } = context;
  const place = { space: uniformSpace(context), keys: [], address };
  if (own === older || !context.uniformsMoved) return place;

  const byte = e.known(address);
  const owner = byte === undefined ? undefined : ownerOf(context, own, byte);
  if (!owner || !namesake(own.shader, owner.variable)) {
    context.footprint.layouts.set("constants", "moved");
    context.caveats.add("the uniforms moved, and one is read at an address that cannot be traced to its variable");
    return place;
  }
  const twin = namesake(older.shader, owner.variable);
  if (twin) return { ...place, address: e.word((twin.driverLocation ?? 0) * context.uniformUnit + owner.offset) };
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
