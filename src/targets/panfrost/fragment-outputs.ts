/** A fragment shader ends with an alpha test, a depth and stencil test, and a blend for each colour target. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import { placeAt, spaceFor, state, type Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { writeOutput } from "../../lower/interface/outputs.js";
import { interfaceSpace, sampleMaskPlace } from "../../lower/interface/slots.js";
import { startOfSlot } from "../../lower/memory/layout.js";
import { emitOpaque } from "../../lower/opaque.js";
import { coveragePlace } from "../../lower/system-values.js";
import { slotAt, type Slot } from "../../nir/decode/slots.js";
import { SIGNALS } from "../../nir/spec/intrinsics/op.js";
import type { BaseType } from "../../nir/tree/types.js";
import { hasAny, listingOf } from "../common/listing.js";

const FRAGMENT_OPERATIONS = ["atest_pan", "zs_emit_pan", "blend_pan", "blend2_pan"];
const TESTED_ALPHA = "alpha of the alpha test";

function observe(context: Context, name: string, value: Reg): void {
  const space = spaceFor(context, { kind: "state", name }, () => ({ kind: "output", family: "fixed", perLane: true }));
  context.e.store(placeAt(space, [], context.e.word(0)), value);
}

function write(context: Context, slot: Slot, part: string, values: Reg[], type: BaseType = "float"): void {
  const space = interfaceSpace(context, "output", slot, part, false);
  values.forEach((value, i) =>
    writeOutput(context, placeAt(space, [], context.e.word(startOfSlot(slot, i))), value, { type }),
  );
}

/** A target's descriptor has its format, its blend equation and where its pixels go. */
function blendsAs(context: Context, { index }: Slot, descriptor: number): void {
  observe(context, `blend descriptor of colour target ${index}`, context.e.word(descriptor));
}

/** Hands over the values, and gives the name of the unit that takes them. */
function sendValues(context: Context, call: Call): string {
  if (call.name === "atest_pan") {
    observe(context, TESTED_ALPHA, call.scalar("alpha"));
    return "the alpha test";
  }
  if (call.name === "zs_emit_pan") {
    const flags = call.number("flags");
    if (flags > 3) throw new Unsupported(`zs_emit_pan with flags=${flags}`);
    if (flags & 1) write(context, slotAt("FRAG_RESULT_DEPTH")!, "", call.vector("depth"));
    if (flags & 2) write(context, slotAt("FRAG_RESULT_STENCIL")!, "", call.vector("stencil"), "uint");
    return "the depth and stencil test";
  }
  const { io, type } = call.indices;
  const descriptor = listingOf(context.own).resultOf(call.source("descriptor"), "load_blend_descriptor_pan");
  if (io?.slot.role !== "colour target" || !descriptor) throw new Unsupported("a blend with a computed descriptor");
  blendsAs(context, io.slot, Number(descriptor.indices.base));
  const { src_type: first, dest_type: second = first } = call.instr.source.indices;
  if (first !== second) throw new Unsupported("a blend of two colours of different types");
  write(context, io.slot, "", call.vector("colour"), type);
  if (call.has("second")) write(context, io.slot, " dualsrc", call.vector("second"), type);
  return `colour target ${io.slot.index}`;
}

/** Each test takes away the samples that fail it, and the next unit must be given what is left. */
function betweenUnits(context: Context, call: Call): Reg[] {
  const { e } = context;
  const unit = sendValues(context, call);
  const coverage = call.scalar("coverage");
  observe(context, `samples given to ${unit}`, coverage);
  // A discard that comes later no longer stops it.
  emitOpaque(context, { signature: `the message to ${unit}`, cause: `intrinsic ${call.name}`, opacity: SIGNALS }, []);
  if (call.def.components === 0) return [];
  return [e.op("iand", coverage, state(context, `samples that pass ${unit}`, { hint: "bits", perLane: true }))];
}

/** The API's tests come after the shader, so the samples that these are given are its sample mask. */
function asApiOutputs(context: Context, call: Call): Reg[] {
  const { e } = context;
  sendValues(context, call);
  const coverage = call.scalar("coverage");
  const left = e.op("iand", coverage, e.load(coveragePlace(context), 32));
  writeOutput(context, sampleMaskPlace(context), left, { type: "int" });
  return call.def.components ? [coverage] : [];
}

interface FragmentOutputs {
  form: "hardware" | "lowered" | "api";
  testsAlpha?: boolean;
}

function asApiStore(context: Context, { testsAlpha }: FragmentOutputs, call: Call): "dropped" | void {
  const { e, own } = context;
  const { io, type } = call.indices;
  const isTested = io?.slot.role === "depth" || io?.slot.role === "stencil";
  if (isTested && own.shader.header.opaque.has("early_fragment_tests")) return "dropped";
  if (io?.slot.role === "colour target" && e.known(call.scalar("offset")) === 0)
    blendsAs(context, io.slot, io.slot.index);
  if (!testsAlpha || io?.slot.role !== "colour target" || io.slot.index !== 0 || io.part || type !== "float") return;
  const alpha = call.written().find((i) => call.number("component") + i === 3);
  if (alpha !== undefined && e.known(call.scalar("offset")) === 0)
    observe(context, TESTED_ALPHA, e.convert("f2f", call.vector("value")[alpha], 32));
}

export const FRAGMENT_OUTPUTS: Convention<FragmentOutputs> = {
  name: "fragment outputs",

  recognise(before, after) {
    if (hasAny(before, ...FRAGMENT_OPERATIONS)) return { before: { form: "hardware" }, after: { form: "hardware" } };
    if (!hasAny(after, ...FRAGMENT_OPERATIONS)) return undefined;
    return {
      before: { form: "api", testsAlpha: after.operations.has("atest_pan") },
      after: { form: "lowered" },
      assumption: "every sample passes the alpha, depth and stencil tests",
    };
  },

  begin(context, { form }) {
    // The other shader hands its coverage on as a sample mask.
    if (form === "api" && !context.own.writesSampleMask)
      context.e.store(sampleMaskPlace(context), context.e.builtin("coverage"));
  },

  intrinsic(context, facts, call, next) {
    if (facts.form === "api" && call.name === "store_output" && asApiStore(context, facts, call)) return [];
    if (!FRAGMENT_OPERATIONS.includes(call.name)) return next(call);
    return facts.form === "hardware" ? betweenUnits(context, call) : asApiOutputs(context, call);
  },
};
