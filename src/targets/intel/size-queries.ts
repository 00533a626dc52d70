/** The sampler is asked for the sizes of images and buffers too, by their entries in the binding table. */
import { Unsupported, type Reg } from "../../core/program.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import { sizeOfBuffer } from "../../lower/memory/buffers.js";
import { fitted, handleOfUnit, sizeAtLevel } from "../../lower/textures/surfaces.js";
import { masked, plus } from "../../nir/spec/alu/idioms.js";
import type { ValueId } from "../../nir/tree/types.js";
import { hasAny, listingOf } from "../common/listing.js";

const QUERIES = ["image_size", "bindless_image_size", "get_ssbo_size"];

/** What the query that a `resinfo_intel` replaces was about. Its own text says neither. */
type Subject = "buffer" | "image" | "image array";

/** A buffer's surface is padded to whole words, and then grows by the padding again, so that this can be undone. */
function surfaceSizeOf(context: Context, entry: Reg): Reg {
  const { e } = context;
  const size = sizeOfBuffer(context, "ssbo", [entry]);
  const padded = masked(e, plus(e, size, 3), ~3);
  return e.op("iadd", padded, masked(e, e.op("imul", size, e.word(-1)), 3));
}

/** Its facts are by the result of each new query. */
export const SIZES_BY_SAMPLER: Convention<Map<ValueId, Subject>> = {
  name: "sizes by sampler",

  recognise(before, after) {
    if (!after.operations.has("resinfo_intel") || !hasAny(before, ...QUERIES) || hasAny(after, ...QUERIES))
      return undefined;
    // The queries about textures become `resinfo_intel` too, and all keep their order.
    const asked = listingOf(before).instrs.filter((it) =>
      it.kind === "tex"
        ? /^(txs|query_levels|resinfo_intel)$/.test(it.op)
        : it.kind === "intrinsic" && QUERIES.includes(it.name),
    );
    const queries = listingOf(after).lookups.filter(({ op }) => /^(txs|query_levels|resinfo_intel)$/.test(op));
    if (asked.length !== queries.length || before.operations.has("bindless_image_size"))
      return { doubt: "the sampler is asked for sizes of images or buffers, and the text does not say which" };
    const subjects = new Map<ValueId, Subject>();
    asked.forEach((old, i) => {
      if (old.kind !== "intrinsic") return;
      const image = old.indices.image_array === "true" ? "image array" : "image";
      subjects.set(queries[i].def.id, old.name === "get_ssbo_size" ? "buffer" : image);
    });
    return { after: subjects, assumption: "the sampler gives the sizes of images and buffers by their entries" };
  },

  texture(context, subjects, tex, values, next) {
    const { e } = context;
    const { texture, dimension: dim, source } = tex;
    const [subject, lod] = [subjects.get(source.def.id), tex.sources.get("lod")];
    if (!subject) return next(tex, values);
    if (texture.by !== "unit" || !dim || lod === undefined || (subject === "buffer" && dim !== "Buffer"))
      throw new Unsupported("a query that does not suit the image or buffer that it is about");
    // The binding table has turned `texture.unit` into that of a texture by now.
    const entry = plus(
      e,
      texture.offset === undefined ? e.word(0) : values.vector(texture.offset)[0],
      source.texture ?? 0,
    );
    const shape = { dim, array: subject === "image array", shadow: false };
    const size =
      subject === "buffer"
        ? [surfaceSizeOf(context, entry)]
        : sizeAtLevel(
            context,
            { handle: handleOfUnit(context, "image", entry, texture.isNonUniform), shape },
            values.vector(lod)[0],
          );
    return fitted(context, size, source.def.components, source.def.bits, "u2u");
  },
};
