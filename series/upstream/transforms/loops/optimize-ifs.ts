import { defineTransform } from "nirvet";
import { forEachFork, hoistStayingBranch, joinJumpsAlike, mergeJumps, sinkJoin } from "./rewrites.js";

/**
 * The three loop rewrites as nir_opt_if had them, each for one kind of jump.
 *
 *   if (c) { A; break; } else { B; }     =>   if (c) { A; break; }  B;
 *   if (c) { A; break; }  B; break;      =>   if (c) { A; } else { B; }  break;
 *   loop { if (c) { A; continue; }  B; } =>   loop { if (c) { A; continue; } else { B; } }
 */
export const optimizeIfs = defineTransform((shader) =>
  forEachFork(shader, (fork) => {
    if (fork.jump === "continue") {
      if (fork.isTopLevel && joinJumpsAlike(fork)) sinkJoin(fork);
    } else if (joinJumpsAlike(fork)) {
      sinkJoin(fork);
      mergeJumps(fork);
    } else if (fork.isTopLevel) {
      hoistStayingBranch(fork);
    }
  }),
);
