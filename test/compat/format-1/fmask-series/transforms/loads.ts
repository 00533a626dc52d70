import type { Builder, Def, Instr } from "nirvet";

export const WORD = { components: 1, bits: 32 };
export const DESCRIPTOR = { components: 8, bits: 32 };

/** A load from a multisampled texture or image. */
export interface MultisampleLoad {
  isImage: boolean;
  isArray: boolean;
  surface: Def;
  coord: Def;
  sample: Def;
  /** Makes the load read a stored fragment, with no remapping of its own. */
  readFragment(fragment: Def): void;
}

export function multisampleLoad(instr: Instr, b: Builder): MultisampleLoad | undefined {
  if (instr.kind === "tex" && instr.op === "txf_ms") {
    const [surface, coord, sample] = ["texture_deref", "coord", "ms_index"].map((wanted) => {
      const src = instr.srcs.find(({ role }) => role === wanted);
      if (!src) throw new Error(`txf_ms has no ${wanted}`);
      return src;
    });
    return {
      isImage: false,
      isArray: b.value(coord.value).components === 3,
      surface: b.value(surface.value),
      coord: b.value(coord.value),
      sample: b.value(sample.value),
      readFragment(fragment) {
        instr.op = "fragment_fetch_amd";
        sample.value = fragment.id;
      },
    };
  }
  if (instr.kind !== "intrinsic" || instr.name !== "image_deref_load" || instr.indices.image_dim !== "2D-MSAA") return;
  const [surface, coord, sample] = instr.srcs.map((id) => b.value(id));
  return {
    isImage: true,
    isArray: instr.indices.image_array === "true",
    surface,
    coord,
    sample,
    readFragment(fragment) {
      instr.srcs[2] = fragment.id;
      instr.indices.access = `${instr.indices.access}|fmask-lowered-amd`.replace("none|", "");
    },
  };
}
