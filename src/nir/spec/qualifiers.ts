/** The words that qualify an access, an input or output, a variable or a function. */
import { eachOf, inert, modelled, type Fate, type Fates } from "./fates.js";

/**
 * - `guarantee`: the source demanded it, so a step must not drop it.
 * - `promise`: later passes rely on it, so a step must not add it without ground.
 * - `uniform address`: promises that all lanes access the same address.
 * - `names fragment`: the sample operand of an image load is already the number of a stored fragment.
 */
export type AccessFate = Fate | "guarantee" | "promise" | "uniform address" | "names fragment";

export const ACCESS_FLAGS: Readonly<Record<string, AccessFate>> = {
  ...eachOf("coherent volatile atomic keep-scalar", "guarantee" as const),
  ...eachOf("readonly writeonly reorderable restrict speculatable in-bounds", "promise" as const),
  ...modelled("non-uniform skip-helpers"),
  "non-temporal": inert("it is a hint for caches"),
};

export const IO_FLAGS: Fates = {
  ...modelled(`
    location slots gs_streams dualsrc high_16bits high_dvec2 fbfetch coherent mediump invariant
    no_varying no_sysval_output no_signed_zero`),
  no_validate: inert("it only turns Mesa's validator off"),
};

/** A variable may have the words of `ACCESS_FLAGS` too. */
export const VARIABLE_QUALIFIERS: Fates = {
  ...modelled("bindless centroid sample patch compact invariant per_primitive fb_fetch_output mediump lowp"),
  highp: inert("it is the precision that a variable has without a qualifier"),
};

export const FUNCTION_ATTRIBUTES: Fates = {
  ...modelled("entrypoint exported preamble"),
  ...eachOf("inline noinline", inert("a call means the same whether or not it is inlined")),
};
