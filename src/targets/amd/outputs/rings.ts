/** Where a word of a varying is in LDS or a ring buffer. */
import { Unsupported, type Place, type Reg } from "../../../core/program.js";
import { placeAt, state, type Context } from "../../../lower/context.js";
import { sharedSpace } from "../../../lower/memory/buffers.js";
import { systemValue } from "../../../lower/system-values.js";
import { lowered, type Target } from "../../../lower/target.js";
import type { IntrinsicInstr } from "../../../nir/decode/form.js";
import { below, masked, plus, range, shift, times } from "../../../nir/spec/alu/idioms.js";
import { PURE } from "../../../nir/spec/intrinsics/op.js";
import { bufferSpace } from "../memory.js";
import { layoutOf, type RingPlan } from "./layout.js";
import { listingOf } from "./listing.js";
import { familyOfValues, hardwareValue } from "./state.js";

const MAX_PATCH_VERTICES = 32;
const VERTEX_BASE = "lds_ngg_gs_out_vertex_base_amd";

/** The driver's choices, as the least value and the bits that may be added. They keep addresses apart and aligned. */
const CHOICES: Record<string, [least: number, free: number]> = {
  lshs_vertex_stride_amd: [1024, 0xfc],
  esgs_vertex_stride_amd: [256, 0x3f],
  tess_rel_patch_id_amd: [0, 0x1f],
  tcs_num_patches_amd: [32, 0x1f],
  tcs_mem_attrib_stride: [0x8000, 0xf00],
  hs_out_patch_data_offset_amd: [0x400000, 0xff00],
  ring_tess_offchip_offset_amd: [0, 0xff00],
  ring_es2gs_offset_amd: [0, 0xff00],
  ring_tess_offchip_amd: [0, -1],
  ring_esgs_amd: [0, -1],
  [VERTEX_BASE]: [2 ** 30, 0xff0],
};

export function choice(context: Context, name: string, component = 0): Reg {
  const { e, dispatch, stage } = context;
  const [least, free] = CHOICES[name];
  const perLane = dispatch.isBatched === true && name === "tess_rel_patch_id_amd";
  if (perLane && stage === "tess_ctrl")
    return e.op("udiv", systemValue(context, "local_invocation_index", 1, 32)[0], e.word(dispatch.groupSize));
  const word = state(context, name, { component, perLane, hint: "bits", family: familyOfValues(context) });
  return plus(e, masked(e, word, free), least);
}

/** These have a meaning only in a step that introduces them, where both sides use them alike. */
export const RING_INTRINSICS: NonNullable<Target["intrinsics"]> = Object.fromEntries(
  Object.keys(CHOICES).map((name) => [
    `load_${name}`,
    lowered("->", PURE, "", (context, { def }) => {
      const given = context.overwritten.get(name);
      const { ring, workgroup } = layoutOf(context) ?? {};
      if (given || ring || workgroup) return given ?? range(def.components).map((i) => choice(context, name, i));
      // An opaque value differs from lane to lane, and the lanes would then not find each other's vertices.
      if (name !== VERTEX_BASE) throw new Unsupported(`intrinsic load_${name}`);
      return [state(context, { kind: "state", name, isPlaceholder: true }, { hint: "size", family: "driver" })];
    }),
  ]),
);

/** Where the hardware says that an input vertex of a geometry shader is. */
function vertexOffset(context: Context, { ring, vertices, hasNarrowIndices }: RingPlan, vertex: Reg): Reg {
  const { e } = context;
  const [perWord, stride, bits] = ring === "read ESGS" ? [1, 0, 32] : hasNarrowIndices ? [3, 9, 8] : [2, 16, 16];
  const offsets = range(vertices).map((i) => {
    const word = hardwareValue(context, "gs_vertex_offset", 32, 0, Math.floor(i / perWord));
    return masked(e, shift(e, "ushr", word, (i % perWord) * stride), 2 ** bits - 1);
  });
  return offsets[e.known(vertex) ?? -1] ?? e.pick(offsets, vertex);
}

/** `address` counts 16 bytes for a slot, and has been moved to the ring's numbering of the slots. */
function ringPlace(context: Context, plan: RingPlan, vertex: Reg | undefined, address: Reg): Place {
  const { e } = context;
  const [add, multiply] = (["iadd", "imul"] as const).map(
    (op) =>
      (...terms: Reg[]) =>
        terms.reduce((a, b) => e.op(op, a, b)),
  );
  const chosen = (name: string): Reg => choice(context, name);
  const system = (name: string): Reg => systemValue(context, name, 1, 32)[0];
  const inLds = (...terms: Reg[]): Place => placeAt(sharedSpace(context), [], add(...terms));
  const inRing = (name: string, swizzle: Reg[], ...terms: Reg[]): Place => {
    const keys = [...range(4).map((i) => choice(context, name, i)), e.word(0), ...swizzle];
    return placeAt(bufferSpace(context, swizzle.length > 0), keys, add(...terms));
  };
  const inPatch = (index: Reg): Reg =>
    add(
      multiply(chosen("tess_rel_patch_id_amd"), system("patch_vertices_in")),
      e.op("assuming", below(e, index, MAX_PATCH_VERTICES), index),
    );
  switch (plan.ring) {
    case "control inputs":
      return inLds(
        multiply(
          vertex === undefined ? system("local_invocation_index") : inPatch(vertex),
          chosen("lshs_vertex_stride_amd"),
        ),
        address,
      );
    case "geometry inputs in LDS":
      return vertex === undefined
        ? inLds(times(e, system("local_invocation_index"), plan.vertexBytes), address)
        : inLds(times(e, multiply(vertexOffset(context, plan, vertex), chosen("esgs_vertex_stride_amd")), 4), address);
    case "written ESGS":
      return inRing("ring_esgs_amd", [chosen("ring_es2gs_offset_amd")], address);
    // The swizzle has put the words of 64 vertices side by side.
    case "read ESGS":
      return inRing("ring_esgs_amd", [], times(e, vertexOffset(context, plan, vertex!), 4), times(e, address, 64));
    case "off-chip": {
      const offset = offChipOffset(context, address, vertex === undefined ? undefined : inPatch(vertex));
      return inRing("ring_tess_offchip_amd", [], chosen("ring_tess_offchip_offset_amd"), offset);
    }
  }
}

/** One slot of all the workgroup's vertices comes before the next slot, and the patches' own slots follow in the same way. */
export function offChipOffset(context: Context, address: Reg, vertex: Reg | undefined): Reg {
  const { e } = context;
  const ofPatches = (): Reg[] => [
    choice(context, "hs_out_patch_data_offset_amd"),
    masked(e, plus(e, times(e, choice(context, "tcs_num_patches_amd"), 16), 255), -256),
    choice(context, "tess_rel_patch_id_amd"),
  ];
  const [start, stride, owner] =
    vertex === undefined ? ofPatches() : [e.word(0), choice(context, "tcs_mem_attrib_stride"), vertex];
  const slot = e.op("imul", shift(e, "ushr", address, 4), stride);
  return [start, masked(e, address, 15), slot, times(e, owner, 16)].reduce((a, b) => e.op("iadd", a, b));
}

const numberOf = (context: Context, access: IntrinsicInstr): number =>
  listingOf(context.own).intrinsics.indexOf(access);

/** Undefined if the newer shader leaves this access out of the ring. */
export function movedPlace(
  context: Context,
  plan: RingPlan,
  access: IntrinsicInstr,
  { keys, address }: Place,
): Place | undefined {
  const slots = plan.shifts.get(numberOf(context, access));
  return slots === undefined ? undefined : ringPlace(context, plan, keys[0], plus(context.e, address, 16 * slots));
}

export function storeToRing(
  context: Context,
  plan: RingPlan,
  access: IntrinsicInstr,
  place: Place,
  value: Reg,
): boolean {
  if (!plan.isWritten) return false;
  if (context.e.bitsOf(value) !== 32) throw new Unsupported("a varying in a ring that is not 32 bits wide");
  const moved = movedPlace(context, plan, access, place);
  if (moved) context.e.store(moved, value);
  return plan.dropped.includes(numberOf(context, access));
}
