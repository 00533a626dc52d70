import { wordsOf } from "./fates.js";

/** What a texture operation does, with the sources that it reads besides its texture and sampler. */
export interface TextureOp {
  readonly action: "filter" | "gather" | "level" | "fetch" | "fetch sample" | "size" | "levels" | "samples" | "target";
  readonly sources: readonly string[];
  /** Whether it finds its level of detail from the derivatives of its coordinates. */
  readonly isImplicit: boolean;
  /** For a target's own: whether it only applies to multisampled textures. */
  readonly isMultisampled?: boolean;
}

export function textureRow(action: TextureOp["action"], sources: string, isImplicit = false): TextureOp {
  return { action, sources: wordsOf(sources), isImplicit };
}

const LOOKUP = "coord projector comparator offset min_lod";

/** An operation that is not listed, or has a source that its row lacks, is opaque. */
export const TEXTURE_OPS: Readonly<Record<string, TextureOp>> = {
  tex: textureRow("filter", LOOKUP, true),
  txb: textureRow("filter", `${LOOKUP} bias`, true),
  txl: textureRow("filter", `${LOOKUP} lod`),
  txd: textureRow("filter", `${LOOKUP} ddx ddy`),
  tg4: textureRow("gather", `${LOOKUP} lod bias`),
  lod: textureRow("level", "coord projector", true),
  txf: textureRow("fetch", "coord offset lod"),
  txf_ms: textureRow("fetch sample", "coord offset lod ms_index"),
  txs: textureRow("size", "lod"),
  query_levels: textureRow("levels", "lod"),
  texture_samples: textureRow("samples", ""),
};
