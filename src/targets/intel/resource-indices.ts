import { lookUp } from "../../nir/spec/fates.js";
import { constantIn, listingOf, perSurvey, type Component, type Listing } from "../common/listing.js";

/** In the order of the binding table. */
export const GROUPS = ["texture", "image", "ubo", "ssbo"] as const;
export type Group = (typeof GROUPS)[number];

/** The intrinsics whose indices iris replaces. */
const INDEXED: Record<string, Group> = {
  image_size: "image", image_load: "image", image_store: "image", image_atomic: "image", image_atomic_swap: "image",
  load_ubo: "ubo",
  get_ssbo_size: "ssbo", load_ssbo: "ssbo", store_ssbo: "ssbo", ssbo_atomic: "ssbo", ssbo_atomic_swap: "ssbo",
}; // prettier-ignore

export const groupOf = (intrinsic: string): Group | undefined => lookUp(INDEXED, intrinsic);

/** What iris reads from a UBO of its own, which comes after the application's. */
export const IN_DRIVER_BLOCK = [
  "load_user_clip_plane", "load_patch_vertices_in", "load_tess_level_outer_default", "load_tess_level_inner_default",
  "load_workgroup_size", "load_work_dim", "load_kernel_input",
]; // prettier-ignore

export interface IndexUse {
  constants: number[];
  /** For each index that is computed, the constant that is added to it last. */
  addends: number[];
}

/** An index into an array of one is still clamped and added to its first unit when the table is made. */
function foldedIndex(listing: Listing, index: Component): number | undefined {
  const [sum, clamp] = [listing.operandsOf(index, "iadd"), listing.operandsOf(index, "umin")];
  const [a, b] = (sum ?? clamp ?? []).map((operand) => foldedIndex(listing, operand));
  if (a === undefined || b === undefined) return constantIn(index);
  return sum ? (a + b) >>> 0 : Math.min(a, b);
}

function addendOf(listing: Listing, sum: Component): number {
  const operands = listing.operandsOf(sum, "iadd") ?? [];
  const constant = operands.findIndex((operand) => constantIn(operand) !== undefined);
  return constant < 0 ? 0 : (constantIn(operands[constant])! | 0) + addendOf(listing, operands[1 - constant]);
}

export const indicesOf = perSurvey((survey): Record<Group, IndexUse> => {
  const listing = listingOf(survey);
  const none = (): IndexUse => ({ constants: [], addends: [] });
  const uses = { texture: none(), image: none(), ubo: none(), ssbo: none() };
  const add = (list: number[], value: number): unknown => list.includes(value) || list.push(value);
  for (const { texture, srcs } of listing.lookups)
    if (texture !== undefined && !srcs.some(({ role }) => /^texture_(deref|handle)/.test(role)))
      add(uses.texture.constants, texture);
  for (const { name, srcs } of listing.intrinsics) {
    const group = groupOf(name);
    if (!group) continue;
    const index = listing.originOf(srcs[Number(name === "store_ssbo")]);
    const constant = foldedIndex(listing, index);
    if (constant === undefined) add(uses[group].addends, addendOf(listing, index));
    else add(uses[group].constants, constant);
  }
  return uses;
});

/** The numbers of the bits that are set in a header's mask. */
export function unitsInUse(mask = "0"): number[] {
  const digits = mask.replace(/^0x|'/g, "");
  const bits = /^[\da-f]+$/i.test(digits) ? [...BigInt(`0x${digits}`).toString(2)].reverse() : [];
  return bits.flatMap((bit, unit) => (bit === "1" ? [unit] : []));
}
