/** Plans how the varyings before a tessellation or geometry stage pass through LDS or a ring buffer. */
import type { OutputPlan } from "../../../lower/interface/output-plan.js";
import type { Survey } from "../../../lower/survey.js";
import type { IntrinsicInstr } from "../../../nir/decode/form.js";
import type { ValueId } from "../../../nir/tree/types.js";
import type { OutputLayout, Ring, RingPlan } from "./layout.js";
import { listingOf, type Listing } from "./listing.js";

/** The data of the patches follows that of the vertices, and counts its slots from 0 again. */
export const PATCH_DATA = 2 ** 28;
export const PROBED_SLOT_BYTES = 2 ** 16;

/** Values for the driver's state that set the slot of an access apart from the rest of its address. */
export const PROBE = {
  load_hs_out_patch_data_offset_amd: PATCH_DATA,
  load_tcs_mem_attrib_stride: PROBED_SLOT_BYTES,
  load_tcs_num_patches_amd: 2 ** 12,
};

const SLOT_BYTES: Record<Ring, number> = {
  "control inputs": 16,
  "off-chip": PROBED_SLOT_BYTES,
  "geometry inputs in LDS": 16,
  "written ESGS": 16,
  "read ESGS": 1024,
};

function ringOf(before: Survey, after: Survey): Ring | undefined {
  const gains = (name: string): boolean => after.operations.has(name) && !before.operations.has(name);
  if (before.usesSharedOffsets || after.operations.has("export_amd") || after.operations.has("sendmsg_amd"))
    return undefined;
  const { stage } = before.shader;
  if (stage === "tess_ctrl")
    return gains("load_lshs_vertex_stride_amd") && !gains("store_buffer_amd") ? "control inputs" : undefined;
  if (stage === "geometry")
    return gains("load_ring_esgs_amd")
      ? "read ESGS"
      : gains("load_esgs_vertex_stride_amd")
        ? "geometry inputs in LDS"
        : undefined;
  if (stage !== "vertex" && stage !== "tess_eval") return undefined;
  if (gains("load_ring_tess_offchip_amd")) return "off-chip";
  if (gains("load_lshs_vertex_stride_amd")) return "control inputs";
  if (gains("load_ring_esgs_amd")) return "written ESGS";
  return gains("store_shared") && gains("load_local_invocation_index") ? "geometry inputs in LDS" : undefined;
}

/** The accesses to the ring, each with its address, in the order of the text. */
function accessesTo(ring: Ring, newer: Listing): { instr: IntrinsicInstr; address: ValueId }[] {
  const descriptor = ring === "off-chip" ? "load_ring_tess_offchip_amd" : "load_ring_esgs_amd";
  return newer.intrinsics.flatMap((instr) => {
    const source = (role: string): ValueId => instr.source.srcs[instr.op.roles?.indexOf(role) ?? -1];
    const { name } = instr.source;
    const isAccess =
      name === "load_shared" || name === "store_shared" || newer.nameOf(source("descriptor")) === descriptor;
    return isAccess ? [{ instr, address: source("offset") }] : [];
  });
}

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

/** Whether a control shader reads its own vertex at a constant offset, which may stay in a register. */
function isOwnVertex({ source: { srcs } }: IntrinsicInstr, listing: Listing): boolean {
  return srcs.length === 2 && listing.nameOf(srcs[0]) === "load_invocation_id" && listing.isConstant(srcs[1]);
}

export function planRing(
  before: Survey,
  after: Survey,
  rejected: readonly string[],
): OutputPlan<OutputLayout> | undefined {
  const ring = ringOf(before, after);
  if (!ring) return undefined;
  const { stage, header } = before.shader;
  const [older, newer] = [listingOf(before), listingOf(after)];
  const isWritten = ring !== "off-chip" && stage !== "tess_ctrl" && stage !== "geometry";
  const isApi = ({ op, indices }: IntrinsicInstr): boolean =>
    op.meaning.action === (isWritten ? "store output" : "load input") && indices.io !== undefined;
  const slotIn =
    (listing: Listing) =>
    ({ source, indices }: IntrinsicInstr): string =>
      `${indices.io!.slot.run} ${indices.io!.slot.index + listing.evaluate(source.srcs.at(-1)!)}`;
  const slotOf = slotIn(older);
  const kept = new Set(newer.intrinsics.filter(isApi).map(slotIn(newer)));
  const all = older.intrinsics.filter(isApi);
  if (all.some(({ indices }) => indices.io!.part) || before.has16BitValues) return undefined;
  if (isWritten && older.intrinsics.some(({ op }) => op.meaning.action === "load output")) return undefined;

  const accesses = accessesTo(ring, newer);
  const addressOf = ({ instr, address }: (typeof accesses)[number], state: Record<string, number>): number =>
    newer.evaluate(address, state) + (instr.indices.numbers.base ?? 0);
  const places = unique(
    accesses.map((access) =>
      // The vertex is part of an off-chip address, and may count as negative here.
      (ring === "off-chip" ? Math.round : Math.floor)(addressOf(access, PROBE) / SLOT_BYTES[ring]),
    ),
  );
  const isUnread = ({ indices: { io } }: IntrinsicInstr): boolean =>
    isWritten && (io!.skipsNextStage || io!.slot.role === "layer" || io!.slot.role === "viewport");
  const needed = all.filter((instr) => !isUnread(instr));
  const moved = [
    needed.filter((instr) => !kept.has(slotOf(instr)) || (!isWritten && !isOwnVertex(instr, older))),
    needed,
  ].find((some) => unique(some.map(slotOf)).length === places.length);
  if (!moved) return undefined;

  const slots = unique(moved.map(slotOf));
  const placeOf = (instr: IntrinsicInstr): number => {
    const [place, firstOfPatch] = [places[slots.indexOf(slotOf(instr))], PATCH_DATA / SLOT_BYTES[ring]];
    return place > firstOfPatch / 2 ? place - firstOfPatch : place;
  };
  const shiftOf = (instr: IntrinsicInstr): number => placeOf(instr) - Number(slotOf(instr).split(" ")[1]);
  const shifts = new Map(moved.map((instr) => [older.intrinsics.indexOf(instr), shiftOf(instr)]));
  // The slots of an array must stay together.
  const isTorn = moved.some((array) => {
    const { slot, slots: length } = array.indices.io!;
    const isInside = (other: IntrinsicInstr): boolean => {
      const [run, index] = slotOf(other).split(" ");
      return run === slot.run && Number(index) >= slot.index && Number(index) < slot.index + length;
    };
    return (
      !older.isConstant(array.source.srcs.at(-1)!) &&
      moved.some((other) => isInside(other) && shiftOf(other) !== shiftOf(array))
    );
  });

  const assumptions = [
    `each varying has a slot of its own in ${ring === "off-chip" ? "the off-chip ring" : ring.endsWith("ESGS") ? "the ESGS ring" : "LDS"}`,
  ];
  let vertexBytes = 0;
  if (ring === "geometry inputs in LDS" && isWritten) {
    const stated = addressOf(accesses[0], { load_local_invocation_index: 1 }) - addressOf(accesses[0], {});
    const ends = moved.map(
      (instr) =>
        16 * placeOf(instr) + 4 * ((instr.indices.numbers.component ?? 0) + 32 - Math.clz32(instr.indices.writeMask)),
    );
    // A smaller size makes vertices overlap, and must not pass.
    vertexBytes = Math.max(stated, ...ends);
    assumptions.push(`a vertex takes ${vertexBytes} bytes`);
  }
  const vertices = header.inputVertices;
  const isRotated = stage === "geometry" && vertices === 6 && after.reads("primitive_id");
  if (isRotated || (stage === "geometry" && vertices === 0)) return undefined;
  const plan: RingPlan = {
    ring,
    isWritten,
    shifts,
    dropped: isWritten
      ? all.filter((instr) => !kept.has(slotOf(instr))).map((instr) => older.intrinsics.indexOf(instr))
      : [],
    vertexBytes,
    vertices,
    hasNarrowIndices: ring === "geometry inputs in LDS" && !isWritten && rejected.length > 0,
  };
  const unchecked = isTorn ? "an array of varyings whose slots do not stay together" : undefined;
  return { layout: { halves: [], packed: [], repeated: [], ring: plan }, handover: { assumptions, unchecked } };
}
