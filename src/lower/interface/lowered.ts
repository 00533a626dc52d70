/** The intrinsics that name inputs and outputs by their I/O semantics. */
import { Unsupported, type Place, type Reg } from "../../core/program.js";
import type { IoSemantics } from "../../nir/decode/io.js";
import { below, range, times } from "../../nir/spec/alu/idioms.js";
import type { Call } from "../call.js";
import { offsetBy, placeAt, type Context } from "../context.js";
import { loadScalar } from "../memory/access.js";
import { claimedWords, scalarBytes, startOfSlot } from "../memory/layout.js";
import { atMediumPrecision, interpolationBy, offsetOf, readInput, type InputRead } from "./inputs.js";
import { fetchOutput, readOutput, writeOutput } from "./outputs.js";
import { interfaceSpace } from "./slots.js";

function semanticsOf({ indices: { io }, instr }: Call): IoSemantics {
  if (!io) throw new Unsupported(`${instr.source.name} without a location`);
  return io;
}

export function slotPlace(context: Context, call: Call, direction: "input" | "output"): Place {
  const { e } = context;
  const io = semanticsOf(call);
  const start = startOfSlot(io.slot, call.number("component"));
  const given = e.convert("u2u", call.scalar("offset"), 32);
  const slots = e.known(given) === undefined ? io.slots : 0;
  const offset = slots ? e.op("assuming", below(e, given, slots), given) : given;
  return placeAt(
    interfaceSpace(context, direction, io.slot, io.part, call.has("vertex")),
    call.has("vertex") ? [e.convert("u2u", call.scalar("vertex"), 32)] : [],
    e.op("iadd", e.word(start), times(e, offset, 16)),
    slots ? range(Math.min(slots, 128)).map((i) => start + 16 * i) : undefined,
  );
}

function eachComponent(context: Context, call: Call, place: Place, read: (place: Place) => Reg): Reg[] {
  const { components, bits } = call.def;
  const isLone = place.space.kind === "input" && components === 1;
  return range(components).map((i) => {
    const value = read(offsetBy(context, place, i * scalarBytes(bits), isLone));
    return semanticsOf(call).isMediump ? atMediumPrecision(context, value, call.indices.type ?? "float") : value;
  });
}

/** A back end without barycentric coordinates interpolates a plain load as the input's declaration says. */
function asDeclared(context: Context, call: Call): Pick<InputRead, "interpolation" | "offset"> | undefined {
  const { own, stage, binding, caveats } = context;
  if (!binding.interpolatesByDeclaration || call.indices.type !== "float" || call.def.bits > 32) return undefined;
  const { slot } = semanticsOf(call);
  const word = startOfSlot(slot, call.number("component"));
  const declared = own.shader.variables.find(
    (each) => each.mode === "shader_in" && each.slot?.run === slot.run && claimedWords(stage, each).includes(word),
  );
  if (!declared || declared.interpolation === "flat" || declared.isPerPrimitive) return undefined;
  if (!binding.bothLoadInputs) caveats.add("the text does not say that the back end interpolates by declaration");
  return { interpolation: declared.interpolation, offset: offsetOf(context, declared.samplePoint) };
}

export function lowerInputLoad(context: Context, call: Call, isPerPrimitive = false): Reg[] {
  const { isMediump, ignoresZeroSign } = semanticsOf(call);
  const read: InputRead = {
    type: call.indices.type ?? "float",
    bits: call.def.bits,
    interpolation: isPerPrimitive ? "per primitive" : "flat",
    offset: [],
    promises: [...(isMediump ? ["mediump"] : []), ...(ignoresZeroSign ? ["no_signed_zero"] : [])],
    ...(call.has("barycentric") ? interpolationBy(context, call.vector("barycentric")) : asDeclared(context, call)),
  };
  return eachComponent(context, call, slotPlace(context, call, "input"), (place) => {
    const moved = context.router?.fetch?.(context, context.binding.outputs!.layout, call.instr, place);
    return moved ? loadScalar(context, moved, read.bits) : readInput(context, place, read);
  });
}

export function lowerOutputLoad(context: Context, call: Call): Reg[] {
  const { isFetch, isCoherent } = semanticsOf(call);
  const [type, bits] = [call.indices.type ?? "float", call.def.bits];
  return eachComponent(context, call, slotPlace(context, call, "output"), (place) =>
    isFetch ? fetchOutput(context, place, type, bits, isCoherent) : readOutput(context, place, type, bits),
  );
}

export function lowerOutputStore(context: Context, call: Call, isPerPrimitive = false): Reg[] {
  const { e, binding } = context;
  const io = semanticsOf(call);
  const { type = "float", captures } = call.indices;
  const place = slotPlace(context, call, "output");
  const values = call.vector("value");
  const stride = scalarBytes(e.bitsOf(values[0]));
  for (const i of call.written()) {
    const value = io.isMediump ? atMediumPrecision(context, values[i], type) : values[i];
    const word = offsetBy(context, place, i * stride);
    if (context.router?.routeLowered?.(context, binding.outputs!.layout, call.instr, word, value)) continue;
    writeOutput(context, word, value, {
      type,
      isPerPrimitive,
      isBroadcast: io.slot.isBroadcast,
      isInvariant: binding.printsInvariance ? io.isInvariant : undefined,
      isMediump: io.isMediump,
      ignoresZeroSign: io.ignoresZeroSign,
      skipsNextStage: io.skipsNextStage,
      skipsFixedFunction: io.skipsFixedFunction,
      stream: io.streams?.[i],
      capture: binding.awaitsCaptures ? undefined : (captures[call.number("component") + (i * stride) / 4] ?? null),
    });
  }
  return [];
}
