/**
 * Compares the API's outputs with the hardware's. A target plans, from the two texts, where each output of the older
 * shader went. That shader's stores are then sent there, so that both programs write the same places.
 */
import type { Place, Reg } from "../../core/program.js";
import type { BaseType } from "../../nir/tree/types.js";
import type { Context } from "../context.js";
import type { Survey } from "../survey.js";

/** How a target reads the outputs of a pair. It is plain data. */
export interface OutputPlan<Layout = unknown> {
  /** For the target's own use. */
  readonly layout: Layout;
  /** Present if the newer shader has replaced outputs of the API by the hardware's. */
  readonly handover?: Handover;
}

export interface Handover {
  /** What the plan takes for granted and the text does not say. With any, nothing is proved. */
  readonly assumptions: readonly string[];
  /** What the plan leaves out of the comparison. With this, no verdict passes. */
  readonly unchecked?: string;
}

export interface BoundOutputs extends OutputPlan {
  readonly target: string;
  /** Whether this side's stores are sent to the hardware's places. */
  readonly isRouted: boolean;
}

export interface OutputModel<Layout = unknown> {
  /**
   * Undefined if neither shader has this target's outputs. `rejected` has the name of a space once for each plan under
   * which the shaders disagreed there. The target then plans that space in its next way, or else in its last again.
   */
  plan(before: Survey, after: Survey, rejected: readonly string[]): OutputPlan<Layout> | undefined;
  /** Emits what the hardware needs of the older shader besides its outputs. */
  begin?(context: Context, layout: Layout): void;
  /** Stores a word of the older shader's outputs where the hardware takes it. False leaves it in the API's slot. */
  route(context: Context, layout: Layout, place: Place, value: Reg, type: BaseType): boolean;
}

/** Says whether a target has taken the store. */
export function routeOutput(context: Context, place: Place, value: Reg, type: BaseType): boolean {
  return context.router?.route(context, context.binding.outputs!.layout, place, value, type) ?? false;
}
