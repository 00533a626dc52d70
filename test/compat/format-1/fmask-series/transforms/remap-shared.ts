import { defineTransform, rewrite } from "nirvet";
import { DESCRIPTOR, multisampleLoad, WORD } from "./loads.js";

/**
 * Remaps sample indices through FMASK in one place, for textures and images alike.
 *
 *   %3 = @image_deref_load (%0, %1, %2)   =>   %4 = @load_fmask_model (%0, %1.xyz) (image_array=true)
 *        (image_array=true)                    %5 = descriptor word 1 != 0 ? (%4 >> 4 * %2) & 15 : %2
 *                                              %3 = @image_deref_load (%0, %1, %5) (access=fmask-lowered-amd)
 */
export const remapShared = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    const load = multisampleLoad(instr, b);
    if (!load) return;
    const { surface, coord, sample, isArray } = load;
    const layer = isArray ? [b.channels(coord, 2), b.undef(WORD)] : [];
    const address = b.vec(b.channels(coord, 0), b.channels(coord, 1), ...layer);
    const fmask = b.read("load_fmask_model", WORD, [surface, address], { image_array: String(isArray) });
    const fragment = b.alu("iand", b.alu("ushr", fmask, b.alu("imul", sample, 4)), 0xf);
    const descriptor = b.read("load_fmask_descriptor_model", DESCRIPTOR, [surface]);
    const hasFmask = b.alu("ine", b.channels(descriptor, 1), 0);
    load.readFragment(b.alu("bcsel", hasFmask, fragment, sample));
  });
});
