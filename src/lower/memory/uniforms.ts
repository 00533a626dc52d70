/** The default block: loose uniforms at their driver locations, whether read as such or as UBO 0. */
import type { Place, Reg } from "../../core/program.js";
import type { Space } from "../../core/resources.js";
import type { DecodedVariable } from "../../nir/decode/variable.js";
import { placeAt, spaceFor, type Context } from "../context.js";
import type { Survey } from "../survey.js";
import { pathTo, type Layout } from "./layout.js";
import { READ_ONLY_BLOCK } from "./pointer.js";

export const uniformLayout = (context: Context): Layout => (context.reading.uniformUnit === 16 ? "slots" : "packed");

export function looseUniforms({ shader }: Survey): DecodedVariable[] {
  return shader.variables.filter(({ mode, handle }) => mode === "uniform" && !handle);
}

interface Owner {
  variable: DecodedVariable;
  offset: number;
}

/** The variable that holds a byte of the default block, unless the declarations leave that unclear. */
function ownerOf(context: Context, side: Survey, address: number): Owner | undefined {
  const start = (variable: DecodedVariable): number => (variable.driverLocation ?? 0) * context.reading.uniformUnit;
  const earlier = looseUniforms(side).filter((variable) => start(variable) <= address);
  const nearest = Math.max(...earlier.map(start));
  const owners = earlier.filter((variable) => start(variable) === nearest);
  return owners.length === 1 ? { variable: owners[0], offset: address - nearest } : undefined;
}

function nameOf(context: Context, { variable, offset }: Owner): string {
  return `uniform ${variable.baseName}${pathTo(variable.type, uniformLayout(context), offset)}`;
}

export function uniformSpace(context: Context): Space {
  return spaceFor(context, { kind: "memory", memory: "uniforms" }, () => ({
    ...READ_ONLY_BLOCK,
    describe(_, address) {
      const side = context.namers.find(({ numbered }) => numbered.has("uniform"));
      const owner = side && ownerOf(context, side, address);
      return owner ? nameOf(context, owner) : `uniform at byte ${address}`;
    },
  }));
}

/** A byte of this shader's default block. Where the older shader keeps that variable elsewhere, it is that place. */
export function uniformPlace(context: Context, address: Reg): Place {
  const { e, own, binding } = context;
  const place = placeAt(uniformSpace(context), [], address);
  if (!binding.movedUniforms) return place;

  const byte = e.known(address);
  const owner = byte === undefined ? undefined : ownerOf(context, own, byte);
  if (!owner || !own.namesake(owner.variable)) {
    context.notes.layouts.set("constants", { key: "moved", isUncertain: true });
    context.caveats.add("the uniforms moved, and one is read at an address that cannot be traced to its variable");
    return place;
  }
  const { variable, offset } = owner;
  const location = binding.movedUniforms.get(variable.name);
  if (location !== undefined) return { ...place, address: e.word(location * context.reading.uniformUnit + offset) };
  const name = variable.baseName;
  const space = spaceFor(context, { kind: "variable", role: "uniform", name, path: "", declaredAs: name }, () => ({
    ...READ_ONLY_BLOCK,
    describe: (_, at) => nameOf(context, { variable, offset: at }),
  }));
  return placeAt(space, [], e.word(offset));
}
