import { defineTransform, rewrite, type Builder, type Def } from "nirvet";
import { DESCRIPTOR, multisampleLoad, WORD, type MultisampleLoad } from "./loads.js";

/**
 * Remaps sample indices through FMASK as radv did before the refactor: once for textures, and once more for images.
 *
 *   %3 = @image_deref_load (%0, %1, %2)   =>   %4 = @load_fmask_model (%0, %1.xy) (image_array=false)
 *                                              %5 = descriptor word 1 != 0 ? (%4 >> 4 * %2) & 15 : %2
 *                                              %3 = @image_deref_load (%0, %1, %5) (access=fmask-lowered-amd)
 */
export const remapInline = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    const load = multisampleLoad(instr, b);
    load?.readFragment(load.isImage ? imageFragment(b, load) : textureFragment(b, load));
  });
});

function textureFragment(b: Builder, { surface, coord, sample, isArray }: MultisampleLoad): Def {
  const address = b.vec(b.channels(coord, 0), b.channels(coord, 1), isArray ? b.channels(coord, 2) : 0, 0);
  const fmask = b.read("load_fmask_model", WORD, [surface, address], { image_array: String(isArray) });
  const fragment = b.alu("iand", b.alu("ushr", fmask, b.alu("imul", sample, 4)), 0xf);
  const descriptor = b.read("load_fmask_descriptor_model", DESCRIPTOR, [surface]);
  return b.alu("bcsel", b.alu("ine", b.channels(descriptor, 1), 0), fragment, sample);
}

/** This copy never asked whether the image is an array. */
function imageFragment(b: Builder, { surface, coord, sample }: MultisampleLoad): Def {
  const address = b.vec(b.channels(coord, 0), b.channels(coord, 1), b.undef(WORD), b.undef(WORD));
  const fmask = b.read("load_fmask_model", WORD, [surface, address], { image_array: "false" });
  const fragment = b.alu("iand", b.alu("ushr", fmask, b.alu("imul", sample, 4)), 0xf);
  const descriptor = b.read("load_fmask_descriptor_model", DESCRIPTOR, [surface]);
  return b.alu("bcsel", b.alu("ine", b.channels(descriptor, 1), 0), fragment, sample);
}
