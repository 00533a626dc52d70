import { defineTransform, rewrite } from "nirvet";

/**
 * Subtracts by adding the negation.
 *
 *   %2 = isub %0, %1   =>   %3 = ineg %1
 *                           %2 = iadd %0, %3
 */
export const lowerIsub = defineTransform((shader) => {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "alu" || instr.op !== "isub") return undefined;
    const [x, y] = instr.srcs;
    return b.alu("iadd", x, b.alu("ineg", y));
  });
});
