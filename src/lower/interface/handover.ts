/**
 * Compares the API's outputs with the hardware's. A target plans, from the two texts, where each output of the older
 * shader went. That shader's stores are then sent there, so that both programs write the same places.
 */
import type { Place, Reg } from "../../core/program.js";
import type { BaseType } from "../../nir/tree/types.js";
import type { Call } from "../call.js";
import type { Context, OutputRouter } from "../context.js";
import type { Survey } from "../survey.js";
import type { OutputPlan } from "./output-plan.js";

export interface OutputModel<Layout = unknown> extends OutputRouter<Layout> {
  /**
   * Undefined if neither shader has this target's outputs. `rejected` has the name of a space once for each plan under
   * which the shaders disagreed there. The target then plans that space in its next way, or else in its last again.
   */
  plan(before: Survey, after: Survey, rejected: readonly string[]): OutputPlan<Layout> | undefined;
  /** For both sides: emits what comes before and after the entry point, which `body` lowers. */
  wrap?(context: Context, layout: Layout, body: () => void): void;
  /** For both sides: the results of an intrinsic that has a meaning of its own under the plan. */
  intercept?(context: Context, layout: Layout, call: Call): Reg[] | undefined;
}

/** Says whether a target has taken the store. */
export function routeOutput(context: Context, place: Place, value: Reg, type: BaseType): boolean {
  return context.router?.route(context, context.binding.outputs!.layout, place, value, type) ?? false;
}
