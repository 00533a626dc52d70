import { defineTransform, rewrite } from "nirvet";
import { multisampleLoad } from "./loads.js";

/**
 * Remaps sample indices through FMASK in one place, for textures and images alike.
 *
 *   %3 = @image_deref_load (%0, %1, %2)   =>   %4 = @image_deref_fragment_mask_load_amd (%0, %1) (image_array=true)
 *        (image_array=true)                    %5 = (%4 >> 4 * %2) & 15
 *                                              %3 = @image_deref_load (%0, %1, %5) (access=fmask-lowered-amd)
 */
export const remapShared = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    const load = multisampleLoad(instr, b);
    if (!load) return;
    const fmask = load.readFmask(load.coord, load.isArray);
    load.readFragment(b.alu("iand", b.alu("ushr", fmask, b.alu("imul", load.sample, 4)), 0xf));
  });
});
