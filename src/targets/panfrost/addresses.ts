/** What Panfrost reads through global memory, in the step that takes it there. */
import { Unsupported } from "../../core/program.js";
import type { Call } from "../../lower/call.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { samplePosition } from "../../lower/system-values.js";
import { isNonZero, masked, plus, range, shift } from "../../nir/spec/alu/idioms.js";
import { lookUp } from "../../nir/spec/fates.js";
import { isIntrinsic, listingOf } from "../common/listing.js";

const gains = (before: Survey, after: Survey, name: string): boolean =>
  after.operations.has(name) && !before.operations.has(name);

const pointsInto = ({ own }: Context, call: Call, base: string): boolean =>
  call.has("address") && listingOf(own).dependsOn(call.source("address"), isIntrinsic(base));

const SSBO_ACCESSES: Record<string, string> = {
  load_global: "load_ssbo",
  load_global_constant: "load_ssbo",
  store_global: "store_ssbo",
  global_atomic: "ssbo_atomic",
  global_atomic_swap: "ssbo_atomic_swap",
};

/** Takes the high word of an address for the buffer's index, and the low word for the offset. */
export const SSBO_ADDRESSES: Convention<true> = {
  name: "ssbo addresses",

  recognise: (before, after) =>
    gains(before, after, "load_ssbo_address")
      ? { after: true, assumption: "each SSBO starts at a multiple of 4 GiB" }
      : undefined,

  intrinsic(context, _, call, next) {
    const { e } = context;
    if (call.name === "load_ssbo_address")
      return [e.op("pack64", call.scalar("offset"), masked(e, call.scalar("index"), 2 ** 24 - 1))];
    const name = lookUp(SSBO_ACCESSES, call.name);
    if (!name || !pointsInto(context, call, "load_ssbo_address")) return next(call);
    const address = call.scalar("address");
    const operands = { index: [e.op("high32", address)], offset: [e.op("low32", address)] };
    return next(
      call.rewritten({ name, operands, indices: { access: { ...call.indices.access, isNonUniform: true } } }),
    );
  },
};

/** Four bytes for each sample: its x and y in 256ths of a pixel. */
export const SAMPLE_POSITIONS: Convention<true> = {
  name: "sample positions",

  recognise: (before, after) =>
    gains(before, after, "load_sample_positions_pan")
      ? { after: true, assumption: "the table of sample positions is at address 0" }
      : undefined,

  intrinsic(context, _, call, next) {
    const { e } = context;
    if (call.name === "load_sample_positions_pan") return [e.int(0, 64)];
    if (!pointsInto(context, call, "load_sample_positions_pan")) return next(call);
    if (call.def.bits !== 16) throw new Unsupported("a sample position that is not read in 16-bit parts");
    return range(call.def.components).map((i) => {
      const byte = plus(e, e.op("low32", call.scalar("address")), 2 * i);
      const [x, y] = samplePosition(context, shift(e, "ushr", byte, 2));
      const position = e.op("select", isNonZero(e, masked(e, byte, 2)), y, x);
      return e.convert("u2u", e.convert("f2u", e.op("fmul", position, e.float(256, 32)), 32), 16);
    });
  },
};
