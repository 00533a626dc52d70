/** iris reads the shader's constant data as global memory, at an address that is filled in when it is uploaded. */
import type { Convention } from "../../lower/convention.js";
import type { Instr, ValueId } from "../../nir/tree/types.js";
import { listingOf } from "../common/listing.js";

const RELOCATION = "load_reloc_const_intel";

/** Relocation 0 is the low word of that address. */
const isAddress = (instr: Instr): boolean =>
  instr.kind === "intrinsic" && instr.name === RELOCATION && instr.indices.param_idx === "0";

/** Its facts are the results of the loads through that address, which is taken for 0. */
export const CONSTANT_ADDRESS: Convention<Set<ValueId>> = {
  name: "constant address",

  recognise(before, after) {
    const isLowered = before.operations.has("load_constant") && !after.operations.has("load_constant");
    if (!isLowered || !after.operations.has(RELOCATION) || before.operations.has(RELOCATION)) return undefined;
    const listing = listingOf(after);
    const loads = listing.named("load_global_constant").filter(({ srcs }) => listing.dependsOn(srcs[0], isAddress));
    const assumption = "relocation 0 is the address of the constant data";
    return { after: new Set(loads.map(({ def }) => def!.id)), assumption };
  },

  intrinsic({ e }, loads, call, next) {
    if (isAddress(call.instr.source)) return [e.word(call.number("base"))];
    if (!loads.has(call.def.id)) return next(call);
    const offset = [e.convert("u2u", call.scalar("address"), 32)];
    return next(call.rewritten({ name: "load_constant", operands: { offset } }));
  },
};
