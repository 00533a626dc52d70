/** Inputs for testing a control shader whose ids are in arguments. With arbitrary ones, its lanes race or do not run. */
import type { Footprint } from "../../core/footprint.js";
import type { Location } from "../../core/resources.js";
import type { Context } from "../../lower/context.js";
import { fieldOf } from "../../nir/edit/term-forms.js";
import { numberIndex, termsOfShader, type Term } from "../../nir/edit/terms.js";
import { range } from "../../nir/spec/alu/idioms.js";

function locate({ spaces }: Context, kind: "scalar" | "vector", term: Term | undefined): Location[] {
  const name = term?.op === `load_${kind}_arg_amd` && `${kind}_arg_amd base=${numberIndex(term, "base")}`;
  const space = name ? spaces.get(name) : undefined;
  return space ? [{ space, keys: [], address: 0 }] : [];
}

/** The arguments are recognised by their uses. A wrong guess wastes a run. */
export function preparePatches(context: Context, footprint: Footprint): void {
  if (context.stage !== "tess_ctrl" || !context.own.operations.has("load_vector_arg_amd")) return;
  const terms = termsOfShader(context.own.shader.source);
  const invocation = terms.map(fieldOf).find(({ first, bits }) => first === 8 && bits === 5);
  const count = terms.find((term) => term.op === "is_subgroup_invocation_lt_amd" && numberIndex(term, "base") === 8);
  const [ids, waves] = [locate(context, "vector", invocation?.word), locate(context, "scalar", count?.args[0])];
  const { groupSize: lanes, subgroupSizes } = context.dispatch;
  if (ids.length + waves.length === 0) return;
  footprint.scenario ??= (random) => {
    const patch = random.below(2);
    const words = [
      ...ids.flatMap((location) => range(lanes).map((lane) => ({ location, lane, bits: patch | (lane << 8) }))),
      ...waves.map((location) => ({ location, bits: lanes | (lanes << 8) })),
    ];
    return { lanes, subgroupSize: subgroupSizes.includes(32) ? 32 : 64, words };
  };
}
