import { defineTransform } from "nirvet";
import { forEachFork, hoistStayingBranch, joinJumpsAlike, mergeJumps, sinkJoin } from "./rewrites.js";

/**
 * The same rewrites as nir_opt_loop has them, which treats `break` and `continue` alike.
 *
 *   if (c) { A; break; } else { B; }     =>   if (c) { A; break; }  B;
 *   if (c) { A; JUMP; }  B; JUMP;        =>   if (c) { A; } else { B; }  JUMP;
 *   loop { if (c) { A; continue; }  B; } =>   loop { if (c) { A; } else { B; } }
 */
export const optimizeLoops = defineTransform((shader) =>
  forEachFork(shader, (fork) => {
    if (joinJumpsAlike(fork)) {
      sinkJoin(fork);
      mergeJumps(fork);
    } else if (fork.jump === "break") {
      hoistStayingBranch(fork);
    }
  }),
);
