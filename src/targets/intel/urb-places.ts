import type { Place, Reg } from "../../core/program.js";
import { LETTERS, placeAt, spaceFor, state, type Context } from "../../lower/context.js";
import { interfaceTraits } from "../../lower/interface/slots.js";

export const URB_STORES = ["store_urb_vec4_intel", "store_urb_lsc_intel"];
export const URB_LOADS = ["load_urb_vec4_intel", "load_urb_lsc_intel"];
export const PAYLOAD = "load_attribute_payload_intel";

const describeWord = (address: number): string => `slot ${address >> 4}.${LETTERS[(address >> 2) & 3]}`;

/** A byte of the shader's own entry. */
export function outputPlace(context: Context, address: Reg): Place {
  const { stage } = context;
  const isVertex = stage === "vertex" || stage === "tess_eval";
  const space = spaceFor(context, { kind: "memory", memory: "output URB entry" }, () => ({
    ...interfaceTraits(stage, "output"),
    family: "fixed",
    describe: (_, at) => `output URB ${describeWord(at)}${at >> 4 === 1 && isVertex ? " (position)" : ""}`,
  }));
  return placeAt(space, [], address);
}

/** Of a vertex, or without one of the patch. */
export function handleOfInput(context: Context, vertex: Reg[]): Reg {
  const perLane = context.stage !== "tess_ctrl";
  return state(context, vertex.length ? "URB handle of vertex" : "URB input handle", { keys: vertex, perLane });
}

/** A byte of the entry with this handle, or without one of what is pushed in the thread's payload. */
export function inputPlace(context: Context, handle: Reg | undefined, address: Reg): Place {
  const memory = handle === undefined ? "attribute payload" : "input URB";
  const space = spaceFor(context, { kind: "memory", memory }, () => ({
    kind: "input",
    family: "fixed",
    perLane: handle === undefined,
    describe: (keys, at) => `${memory} ${describeWord(at)}${keys.length ? ` of entry ${keys[0]}` : ""}`,
  }));
  return placeAt(space, handle === undefined ? [] : [handle], address);
}
