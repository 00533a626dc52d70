/** `export_amd`: its channels are outputs, and its place among the other exports and messages is an effect. */
import type { Place, Reg } from "../../../core/program.js";
import type { Space } from "../../../core/resources.js";
import { LETTERS, placeAt, spaceFor, type Context } from "../../../lower/context.js";
import { interfaceSpace } from "../../../lower/interface/slots.js";
import { storeScalar } from "../../../lower/memory/access.js";
import { emitOpaque } from "../../../lower/opaque.js";
import type { LowerIntrinsic } from "../../../lower/target.js";
import { signatureOf } from "../../../nir/decode/instruction.js";
import { slotAt } from "../../../nir/decode/slots.js";
import { field, range } from "../../../nir/spec/alu/idioms.js";
import { SIGNALS, type Opacity } from "../../../nir/spec/intrinsics/op.js";
import { FLAG, isColour, isParameter, isPosition, layoutOf, TARGET } from "./layout.js";
import { selectorsOf } from "./listing.js";

export const SHOWN: Opacity = { ...SIGNALS, isShown: true };

const COLOURS = ["red", "green", "blue", "alpha"];

export function nameOfExport(target: number): string {
  if (isColour(target)) return `colour target ${target}`;
  if (isPosition(target)) return `position export ${target - TARGET.position}`;
  if (isParameter(target)) return `parameter ${target - TARGET.parameter}`;
  if (target === TARGET.depth) return "depth export";
  return target === TARGET.primitive ? "primitive export" : `export ${target}`;
}

/** Whether a lane's exports are the one vertex or pixel that the API's outputs describe. */
const exportsItself = ({ stage }: Context): boolean => stage !== "geometry" && stage !== "mesh";

function exportSpace(context: Context, target: number): Space {
  if (target === TARGET.position && exportsItself(context))
    return interfaceSpace(context, "output", slotAt("VARYING_SLOT_POS")!, "", false);
  const name = nameOfExport(target);
  return spaceFor(context, { kind: "state", name }, () => ({
    kind: "output",
    // Linking decides what the parameters are.
    family: isParameter(target) ? "outputs" : "fixed",
    perLane: true,
    describe: (_, address) => `${name}, ${(isColour(target) ? COLOURS : LETTERS)[address / 4]}`,
  }));
}

export function channelPlace(context: Context, target: number, channel: number): Place {
  return placeAt(exportSpace(context, target), [], context.e.word(4 * channel));
}

/** Taken from before the packing where possible, so that one half may be undefined and a float keeps its error bound. */
function halvesOf({ e }: Context, word: Reg): Reg[] {
  const parts = e.parts.get(word);
  return parts?.length === 2 ? parts : range(2).map((i) => field(e, word, i, 16, "u2u", 16));
}

export const lowerExport: LowerIntrinsic = (context, call) => {
  const { e } = context;
  const { target, channels } = selectorsOf(call.instr);
  const layout = layoutOf(context);
  const flags = call.number("flags");
  const isCompressed = (flags & FLAG.compressed) !== 0;
  const values = call.vector("value");
  const words = range(values.length).filter((i) => (isCompressed ? (channels >> (2 * i)) & 3 : (channels >> i) & 1));
  const isPacked = isColour(target) && (isCompressed || layout?.packed.includes(target));
  const widen = layout?.halves.includes(target) ? "f2f" : "u2u";
  for (const i of words) {
    if (!isPacked || e.bitsOf(values[i]) !== 32) storeScalar(context, channelPlace(context, target, i), values[i]);
    else
      for (const [j, half] of halvesOf(context, values[i]).entries())
        e.store(channelPlace(context, target, 2 * i + j), e.convert(widen, half, 32));
  }

  // The outputs hold only the last export to a target.
  const isShown = layout !== undefined && !layout.repeated.includes(target) && !call.has("row");
  // A handover has checked the flags, and the hardware takes parameters in any order.
  if (isShown && (layout.routes || (isParameter(target) && flags === 0))) return [];
  const operation = {
    signature: signatureOf(call.instr.source),
    cause: "an export",
    opacity: isShown && layout.areAlike ? SHOWN : SIGNALS,
  };
  return emitOpaque(
    context,
    operation,
    isShown ? [] : [...words.map((i) => values[i]), ...(call.has("row") ? [call.scalar("row")] : [])],
  );
};
