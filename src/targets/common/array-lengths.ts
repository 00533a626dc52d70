/**
 * The length of a buffer's last array becomes `(size - offset) / stride`. The text has neither number before that, so
 * the buffer is given the size that holds as many elements as *before* found.
 */
import { Unsupported } from "../../core/program.js";
import { state } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { sizeOf } from "../../lower/memory/layout.js";
import { plus, times } from "../../nir/spec/alu/idioms.js";
import type { Alu, Intrinsic, ValueId } from "../../nir/tree/types.js";
import { constantIn, listingOf, type Listing } from "./listing.js";

const LENGTH = "deref_buffer_array_length";

interface Query {
  /** Its place among the shader's queries. */
  number: number;
  /** Of a query for the buffer's size: where the array starts, and the bytes from one element to the next. */
  layout?: { offset: ValueId; component: number; stride: number };
}

function layoutAfter(listing: Listing, size: Intrinsic): Query["layout"] {
  const userOf = (value: ValueId | undefined, ...ops: string[]): Alu | undefined =>
    listing.instrs.find((it): it is Alu => it.kind === "alu" && ops.includes(it.op) && it.srcs[0].value === value);
  const rest = userOf(size.def?.id, "usub_sat");
  if (!rest) return undefined;
  const [{ value: offset, swizzle }, count] = [rest.srcs[1], userOf(rest.def.id, "udiv", "ushr")];
  const divisor = count ? constantIn(listing.originOf(count.srcs[1].value, count.srcs[1].swizzle[0])) : 1;
  if (divisor === undefined) return undefined;
  return { offset, component: swizzle[0], stride: count?.op === "ushr" ? 2 ** divisor : divisor };
}

/** Whether an element of the array fits the stride, and is padded to no more than whole vec4s. */
function isStrideOf(listing: Listing, query: Intrinsic, stride: number): boolean {
  const { instr } = listing.originOf(query.srcs[0]);
  if (instr?.kind !== "deref" || instr.type.kind !== "array") return false;
  const { element } = instr.type;
  if (element.kind !== "numeric" || element.columns > 1) return stride > 0;
  return stride >= (element.rows * element.bits) / 8 && stride <= sizeOf(element, "slots");
}

/** Its facts are by the result of each query. */
export const ARRAY_LENGTHS: Convention<Map<ValueId, Query>> = {
  name: "array lengths",

  recognise(before, after) {
    if (!before.operations.has(LENGTH) || after.operations.has(LENGTH) || before.operations.has("get_ssbo_size"))
      return undefined;
    const [older, newer] = [listingOf(before), listingOf(after)];
    const [lengths, sizes] = [older.named(LENGTH), newer.named("get_ssbo_size")];
    const layouts = sizes.map((size) => layoutAfter(newer, size));
    const fits = (layout: Query["layout"], i: number): boolean =>
      layout !== undefined && isStrideOf(older, lengths[i], layout.stride);
    if (sizes.length === 0 || sizes.length !== lengths.length || !layouts.every(fits)) return undefined;
    return {
      before: new Map(lengths.map(({ def }, number) => [def!.id, { number }])),
      after: new Map(sizes.map(({ def }, number) => [def!.id, { number, layout: layouts[number] }])),
      assumption: "each array's length comes from the right buffer and offset",
    };
  },

  intrinsic(context, queries, call, next) {
    const { e } = context;
    const query = queries.get(call.def.id);
    if (!query) return next(call);
    if (call.def.bits !== 32) throw new Unsupported("the length of an array in 64 bits");
    const length = state(context, `length of array ${query.number}`, { hint: "extent" });
    if (!query.layout) return [length];
    const { offset, component, stride } = query.layout;
    const bytes = plus(e, times(e, length, stride), stride - 1);
    return [e.op("iadd", call.values.vector(offset)[component], bytes)];
  },
};
