import { SAMPLE_MASK_SLOT, type Slot } from "../../nir/decode/slots.js";
import type { Place } from "../../core/program.js";
import type { Space, SpaceTraits } from "../../core/resources.js";
import { LETTERS, placeAt, spaceFor, type Context } from "../context.js";
import { interfaceLayout, pathTo, sizeOf, startOfSlot, withoutVertex } from "../memory/layout.js";

type Direction = "input" | "output";

/** The invocations of a patch share its inputs and outputs, and those of a mesh its outputs. */
export function interfaceTraits(stage: string, direction: Direction): SpaceTraits {
  return {
    kind: direction,
    family: direction === "input" ? "inputs" : "outputs",
    perLane: stage !== "tess_ctrl" && stage !== "mesh",
  };
}

/** A word by the name of the variable that holds it, or else by its slot. */
function describeWord(context: Context, direction: Direction, slot: Slot, part: string, address: number): string {
  const { stage, own, namers } = context;
  const { run } = slot;
  // Linking renumbers lowered varyings without telling their declarations.
  const isVarying = stage !== (direction === "output" ? "fragment" : "vertex") && slot.role === "varying";
  const named = [own, ...namers].flatMap(({ shader, used }) =>
    shader.variables.filter(({ name }) => !part && (!isVarying || used.has(name))),
  );
  for (const variable of named) {
    if (variable.mode !== (direction === "output" ? "shader_out" : "shader_in") || variable.slot?.run !== run) continue;
    const type = withoutVertex(stage, variable);
    const offset = address - startOfSlot(variable.slot, variable.component);
    const layout = type.kind === "numeric" && type.columns === 1 ? "packed" : interfaceLayout(variable, type);
    if (offset < 0 || offset >= sizeOf(type, layout) || variable.name.startsWith(run)) continue;
    return `${variable.baseName}${pathTo(type, layout, offset)}`;
  }
  return `${run}${slot.isNumbered ? address >> 4 : ""}${part}.${LETTERS[(address >> 2) & 3]}`;
}

/** The run that `slot` lies in. */
export function interfaceSpace(
  context: Context,
  direction: Direction,
  slot: Slot,
  part: string,
  isArrayed: boolean,
): Space {
  const owner = slot.role === "primitives" ? "primitive" : "vertex";
  return spaceFor(context, { kind: "slots", direction, slot, part, isArrayed }, () => ({
    describe: (keys, address) =>
      `${direction} ${describeWord(context, direction, slot, part, address)}${keys.length ? ` of ${owner} ${keys[0]}` : ""}`,
    ...interfaceTraits(context.stage, direction),
  }));
}

export function sampleMaskPlace(context: Context): Place {
  return placeAt(interfaceSpace(context, "output", SAMPLE_MASK_SLOT, "", false), [], context.e.word(0));
}
