/** From Valhall on, the top byte of a resource's index is the number of the table that describes it. */
import type { Reg } from "../../core/program.js";
import { spareId, withValue } from "../../lower/call.js";
import type { Context } from "../../lower/context.js";
import type { Convention } from "../../lower/convention.js";
import type { TexBinding } from "../../nir/decode/form.js";
import { below } from "../../nir/spec/alu/idioms.js";
import { lookUp } from "../../nir/spec/fates.js";
import type { Instr, ValueId } from "../../nir/tree/types.js";
import { listingOf, perSurvey } from "../common/listing.js";

const TABLE_SIZE = 2 ** 24;
const TABLES = { sampler: 3, texture: 4, image: 5, ssbo: 6 };
/** More than any table holds. A larger constant is not taken for an index. */
const MOST_ENTRIES = 256;

/** Queries of sizes keep the API's index. */
const INDEXED: Record<string, [table: number, source: number]> = {
  image_load: [TABLES.image, 0],
  image_store: [TABLES.image, 0],
  image_atomic: [TABLES.image, 0],
  image_atomic_swap: [TABLES.image, 0],
  load_ssbo: [TABLES.ssbo, 0],
  store_ssbo: [TABLES.ssbo, 1],
  ssbo_atomic: [TABLES.ssbo, 0],
  ssbo_atomic_swap: [TABLES.ssbo, 0],
};

const isIn = (table: number, index = 0): boolean =>
  index >= table * TABLE_SIZE && index < table * TABLE_SIZE + MOST_ENTRIES;

const namesTables = perSurvey((survey): boolean => {
  const holdsIndex = ({ values }: { values: bigint[] }, table: number): boolean =>
    values.some((value) => isIn(table, Number(value)));
  if (!survey.numbered.has("texture") && !survey.constants.some(({ values }) => Number(values[0]) >= TABLE_SIZE))
    return false;
  const listing = listingOf(survey);
  const mentions = (value: ValueId, table: number): boolean =>
    listing.dependsOn(value, (instr: Instr) => instr.kind === "const" && holdsIndex(instr, table));
  return (
    listing.lookups.some(
      ({ texture, srcs }) =>
        isIn(TABLES.texture, texture) ||
        srcs.some(({ role, value }) => role === "texture_offset" && mentions(value, TABLES.texture)),
    ) ||
    listing.intrinsics.some(({ name, srcs }) => {
      const indexed = lookUp(INDEXED, name);
      return indexed !== undefined && mentions(srcs[indexed[1]], indexed[0]);
    })
  );
});

/** One to one, so an index that names the wrong table is another resource. */
function apiIndex({ e }: Context, form: "api" | "table", table: number, index: Reg): Reg {
  return form === "table"
    ? e.op("ixor", index, e.int(table * TABLE_SIZE, e.bitsOf(index)))
    : e.op("assuming", below(e, index, TABLE_SIZE), index);
}

export const RESOURCE_TABLES: Convention<"api" | "table"> = {
  name: "resource tables",

  recognise(before, after) {
    if (namesTables(before)) return { before: "table", after: "table" };
    return namesTables(after) ? { before: "api", after: "table" } : undefined;
  },

  intrinsic(context, form, call, next) {
    const indexed = lookUp(INDEXED, call.name);
    if (!indexed) return next(call);
    const [index, ...rest] = call.vector("index");
    return next(call.rewritten({ operands: { index: [apiIndex(context, form, indexed[0], index), ...rest] } }));
  },

  texture(context, form, tex, values, next) {
    const rebound = (binding: TexBinding, table: number): TexBinding => {
      if (binding.by !== "unit") return binding;
      if (binding.offset === undefined)
        return form === "table" ? { ...binding, unit: binding.unit ^ (table * TABLE_SIZE) } : binding;
      const offset = spareId();
      values = withValue(values, offset, [apiIndex(context, form, table, values.vector(binding.offset)[0])]);
      return { ...binding, offset };
    };
    const [texture, sampler] = [rebound(tex.texture, TABLES.texture), rebound(tex.sampler, TABLES.sampler)];
    return next({ ...tex, texture, sampler }, values);
  },
};
