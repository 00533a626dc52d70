/** Finds where each of a vertex shader's stores to a varying buffer goes. */
import type { Instr, Intrinsic, ValueId } from "../../nir/tree/types.js";
import { constantIn, intrinsicIn, listingOf, perSurvey, type Component, type Listing } from "../common/listing.js";

export interface VaryingStore {
  /** As a driver developer would name it. Equal names are the same buffer. */
  buffer: string;
  /** The index of the attribute descriptor, if the store goes through one. */
  descriptor?: number;
  offset: number;
  /** Of each component. */
  bytes: number;
  components: number;
}

interface Offset {
  lea: Instr;
  offset: number;
}

const isSame = (a: Component, b: Component): boolean => a.instr === b.instr && a.index === b.index;

function bothOrders(operands: Component[] | undefined): Component[][] {
  return operands ? [operands, operands.toReversed()] : [];
}

/** A component as another plus a constant. */
function splitSum(listing: Listing, sum: Component): [Component, number] {
  const [base, addend] =
    bothOrders(listing.operandsOf(sum, "iadd")).find(([, each]) => constantIn(each) !== undefined) ?? [];
  return base ? [base, constantIn(addend)!] : [sum, 0];
}

/** Whether `carry` is 1 just when the 32-bit addition `sum` wraps. */
function isCarryOf(listing: Listing, carry: Component, sum: Component): boolean {
  const [condition] = listing.operandsOf(carry, "b2i32") ?? [];
  const compared = condition && (listing.operandsOf(condition, "ult") ?? listing.operandsOf(condition, "ult32"));
  const addends = listing.operandsOf(sum, "iadd") ?? [];
  return Boolean(compared && isSame(compared[0], sum) && addends.some((each) => isSame(each, compared[1])));
}

/** Looks through the unpacking of an address that was just packed. */
function wordOf(listing: Listing, word: Component): Component {
  for (const [half, op] of ["unpack_64_2x32_split_x", "unpack_64_2x32_split_y"].entries()) {
    const [whole] = listing.operandsOf(word, op) ?? [];
    const halves = whole && halvesOf(listing, whole);
    if (halves) return halves[half];
  }
  return word;
}

function halvesOf(listing: Listing, address: Component): Component[] | undefined {
  const { instr } = address;
  if (instr?.kind !== "alu" || instr.op !== "pack_64_2x32") return listing.operandsOf(address, "pack_64_2x32_split");
  const [{ value, swizzle }] = instr.srcs;
  return swizzle.slice(0, 2).map((index) => listing.originOf(value, index));
}

/** An address as the result of an instruction plus a constant, added at 64 bits or as two words with a carry. */
function offsetOf(listing: Listing, address: Component): Offset | undefined {
  const [packed, wide] = splitSum(listing, address);
  const [low, high] = halvesOf(listing, packed) ?? [];
  if (!low) return undefined;
  const [base, narrow] = splitSum(listing, low);
  const carried = bothOrders(listing.operandsOf(high, "iadd")).find(([, carry]) => isCarryOf(listing, carry, low));
  const top = base === low ? high : carried?.[0];
  const [x, y] = [wordOf(listing, base), top && wordOf(listing, top)];
  const isWhole = x.instr && x.index === 0 && y?.instr === x.instr && y.index === 1;
  return isWhole && wide + narrow < 2 ** 16 ? { lea: x.instr!, offset: wide + narrow } : undefined;
}

function bufferOf(
  listing: Listing,
  store: Intrinsic,
  lea: Intrinsic,
): Pick<VaryingStore, "buffer" | "descriptor"> | undefined {
  const resource = listing.constantOf(lea.srcs[0]);
  if (resource === undefined) return undefined;
  const is = (value: ValueId, name: string): boolean => listing.resultOf(value, name) !== undefined;
  if (lea.name === "lea_attr_pan" && store.name === "store_global_cvt_pan") {
    const isOwn = is(lea.srcs[1], "load_raw_vertex_id_pan") && is(lea.srcs[2], "load_instance_id");
    const converts = isSame(listing.originOf(store.srcs[2]), { instr: lea, index: 2 });
    const isUsual = isOwn && converts && lea.indices.src_type === store.indices.src_type;
    return isUsual ? { buffer: `varying ${resource}`, descriptor: resource } : undefined;
  }
  if (lea.name !== "lea_buf_pan" || store.name === "store_global_cvt_pan") return undefined;
  const [index, entry] = splitSum(listing, listing.originOf(lea.srcs[1]));
  const stream = { "istream-pan": "position", "estream-pan": "varying" }[store.indices.access];
  if (!stream || !intrinsicIn(index, "load_idvs_output_buf_index_pan")) return undefined;
  return { buffer: `${stream} buffer 0x${resource.toString(16)}${entry ? ` entry ${entry}` : ""}` };
}

const isLea = (instr: Instr): boolean => instr.kind === "intrinsic" && /^lea_(attr|buf)_pan$/.test(instr.name);

/** By position, in program order. Undefined if some store to such a buffer cannot be placed. */
export const varyingStoresOf = perSurvey((survey): Map<number, VaryingStore> | undefined => {
  const listing = listingOf(survey);
  const stores = new Map<number, VaryingStore>();
  for (const store of listing.named("store_global", "store_global_cvt_pan", "store_global_psiz_pan")) {
    if (!listing.dependsOn(store.srcs[1], isLea)) continue;
    const found = offsetOf(listing, listing.originOf(store.srcs[1]));
    const buffer = found?.lea.kind === "intrinsic" ? bufferOf(listing, store, found.lea) : undefined;
    const value = listing.resultTypeOf(store.srcs[0]);
    if (!found || !buffer || !value) return undefined;
    const { components, bits } = value;
    stores.set(listing.positionOf(store), { ...buffer, offset: found.offset, bytes: bits / 8, components });
  }
  return stores;
});
