/** Bifrost describes images and texel buffers as attributes, so their indices move past those that come before. */
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { plus } from "../../nir/spec/alu/idioms.js";
import { constantIn, hasAny, listingOf } from "../common/listing.js";

const IMAGE_ACCESSES = ["image_load", "image_store"];

function attributeCount({ shader }: Survey): number {
  const runs = shader.stage === "vertex" ? (shader.source.info.inputs_read?.split(",") ?? []) : [];
  return runs
    .map((run) => run.split("-").map(Number))
    .reduce((sum, [first, last = first]) => sum + last - first + 1, 0);
}

export const IMAGES_AFTER_ATTRIBUTES: Convention<number> = {
  name: "images after attributes",

  recognise(before, after) {
    const count = hasAny(after, ...IMAGE_ACCESSES) ? attributeCount(before) : 0;
    if (!count) return undefined;
    const [older, newer] = [listingOf(before), listingOf(after)];
    const accesses = newer.named(...IMAGE_ACCESSES);
    // Each access gains a constant and a sum, and nothing else changes.
    const isShifted =
      newer.instrs.length === older.instrs.length + 2 * accesses.length &&
      accesses.every(({ srcs }) => newer.operandsOf(newer.originOf(srcs[0]), "iadd")?.map(constantIn)[1] === count);
    return isShifted ? { after: count, assumption: "the images' entries follow the vertex attributes" } : undefined;
  },

  intrinsic: ({ e }, count, call, next) =>
    next(
      IMAGE_ACCESSES.includes(call.name)
        ? call.rewritten({ operands: { index: [plus(e, call.scalar("index"), -count)] } })
        : call,
    ),
};

export const BUFFERS_AFTER_IMAGES: Convention<number> = {
  name: "texel buffers after images",

  recognise(before, after) {
    if (!after.operations.has("txf")) return undefined;
    const [was, is] = [before, after].map((side) =>
      listingOf(side).lookups.flatMap(({ op, dim, texture = 0 }) => (op === "txf" && dim === "Buf" ? [texture] : [])),
    );
    if (is.length === 0 || was.length !== is.length) return undefined;
    const images = before.shader.source.info.num_images ?? 0;
    const count = attributeCount(before) + Number(images);
    if (!count || is.some((unit, i) => unit !== was[i] + count)) return undefined;
    return { after: count, doubt: "the texel buffers' indices moved, as they would to become Bifrost's attributes" };
  },

  texture(_, count, tex, values, next) {
    const { texture, dimension, source } = tex;
    const isMoved = source.op === "txf" && dimension === "Buffer" && texture.by === "unit";
    return next(isMoved ? { ...tex, texture: { ...texture, unit: texture.unit - count } } : tex, values);
  },
};
