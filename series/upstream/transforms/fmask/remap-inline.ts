import { defineTransform, rewrite, type Builder, type Def } from "nirvet";
import { multisampleLoad, type MultisampleLoad } from "./loads.js";

/**
 * Remaps sample indices through FMASK as radv did before the refactor: once for textures, and once more for images.
 *
 *   %3 = @image_deref_load (%0, %1, %2)   =>   %4 = @image_deref_fragment_mask_load_amd (%0, %1.xy) (image_array=false)
 *                                              %5 = (%4 >> 4 * %2) & 15
 *                                              %3 = @image_deref_load (%0, %1, %5) (access=fmask-lowered-amd)
 */
export const remapInline = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    const load = multisampleLoad(instr, b);
    load?.readFragment(load.isImage ? imageFragment(b, load) : textureFragment(b, load));
  });
});

function textureFragment(b: Builder, { coord, sample, isArray, readFmask }: MultisampleLoad): Def {
  return b.alu("iand", b.alu("ushr", readFmask(coord, isArray), b.alu("imul", sample, 4)), 0xf);
}

/** This copy never asked whether the image is an array. */
function imageFragment(b: Builder, { coord, sample, readFmask }: MultisampleLoad): Def {
  const unused = b.undef(sample);
  const position = b.vec(b.channels(coord, 0), b.channels(coord, 1), unused, unused);
  return b.alu("iand", b.alu("ushr", readFmask(position, false), b.alu("imul", sample, 4)), 0xf);
}
