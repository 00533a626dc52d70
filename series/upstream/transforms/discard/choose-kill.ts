import { defineTransform, rewrite } from "nirvet";

/**
 * The front end no longer has `discard`, and picks one of its two meanings by the target's option.
 *
 *   @discard_if (%0)   =>   @demote_if (%0)      with discard_is_demote
 *                           @terminate_if (%0)   without
 */
export const chooseKill = defineTransform((shader, options) => {
  const kill = options.discard_is_demote ? "demote" : "terminate";
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic") return undefined;
    if (instr.name === "discard") b.effect(kill);
    else if (instr.name === "discard_if") b.effect(`${kill}_if`, instr.srcs);
    else return undefined;
    return "remove";
  });
});
