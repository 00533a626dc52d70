import { HEADER_FIELDS, type HeaderFate } from "./header.js";
import { CROSS_LANE_INTRINSICS } from "./intrinsics/cross-lane.js";
import { MEMORY_INTRINSICS } from "./intrinsics/memory.js";
import type { IntrinsicOp } from "./intrinsics/op.js";
import { STAGE_INTRINSICS } from "./intrinsics/stage.js";
import { ACCESS_FLAGS, type AccessFate } from "./qualifiers.js";
import { TEXTURE_OPS, type TextureOp } from "./textures.js";

/** The rows that one target adds to the tables. */
export interface Terms {
  readonly intrinsics?: Readonly<Record<string, IntrinsicOp>>;
  readonly textureOps?: Readonly<Record<string, TextureOp>>;
  /** Sources that it lets any texture operation have, by printed role, each with the role that it is read as. */
  readonly textureSources?: Readonly<Record<string, string>>;
  readonly accessFlags?: Readonly<Record<string, AccessFate>>;
  readonly headerFields?: Readonly<Record<string, HeaderFate>>;
}

/** Every word of a dump that has a row. */
export type Vocabulary = {
  readonly [Table in keyof Terms]-?: ReadonlyMap<string, NonNullable<Terms[Table]>[string]>;
};

const CORE: Terms = {
  intrinsics: { ...MEMORY_INTRINSICS, ...STAGE_INTRINSICS, ...CROSS_LANE_INTRINSICS },
  textureOps: TEXTURE_OPS,
  accessFlags: ACCESS_FLAGS,
  headerFields: HEADER_FIELDS,
};

export function vocabularyOf(targets: readonly Terms[]): Vocabulary {
  const merged = <Row>(table: (terms: Terms) => Readonly<Record<string, Row>> | undefined): Map<string, Row> => {
    const all = new Map<string, Row>();
    for (const [name, row] of [CORE, ...targets].flatMap((terms) => Object.entries(table(terms) ?? {}))) {
      if (all.has(name)) throw new Error(`${name} has two rows`);
      all.set(name, row);
    }
    return all;
  };
  return {
    intrinsics: merged((terms) => terms.intrinsics),
    textureOps: merged((terms) => terms.textureOps),
    textureSources: merged((terms) => terms.textureSources),
    accessFlags: merged((terms) => terms.accessFlags),
    headerFields: merged((terms) => terms.headerFields),
  };
}
