import { defineTransform, rewrite } from "nirvet";

/**
 * Makes the MCS fetch that the back end used to add by itself explicit.
 *
 *   %2 = txf_ms %0 (coord), %1 (ms_index)   =>   %3 = txf_ms_mcs %0 (coord)
 *                                                %2 = txf_ms %0 (coord), %1 (ms_index), %3 (ms_mcs)
 */
export const fetchMcs = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "tex" || instr.op !== "txf_ms" || instr.srcs.some(({ role }) => role === "ms_mcs")) return;
    const srcs = instr.srcs.filter(({ role }) => role !== "ms_index");
    const mcs = b.emit({ ...instr, op: "txf_ms_mcs", destType: "uint32", srcs }, { components: 4, bits: 32 });
    instr.srcs.push({ role: "ms_mcs", value: mcs.id });
  });
});
