import { defineTransform, renameOperations } from "nirvet";

/**
 * The migration: reads an old `discard` as the target's option says.
 *
 *   @discard   =>   @demote or @terminate
 */
export const liftDiscard = defineTransform((shader, options) => {
  if (options.discard_is_demote) renameOperations(shader, { discard: "demote", discard_if: "demote_if" });
  else renameOperations(shader, { discard: "terminate", discard_if: "terminate_if" });
});
