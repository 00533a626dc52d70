import type { Vocabulary } from "../spec/vocabulary.js";
import { blocksOf } from "../tree/traverse.js";
import type { Shader, Variable } from "../tree/types.js";
import { type Context, definitionsIn, type Problem } from "./context.js";
import { checkDominance } from "./dominance.js";
import { checkInstr } from "./instructions.js";
import { checkStructure } from "./structure.js";

export type { Problem } from "./context.js";

export function validateAgainst(shader: Shader, vocabulary: Vocabulary): Problem[] {
  const problems: Problem[] = [];
  const report: Context["report"] = (rule, message, at) => {
    problems.push(at?.line === undefined ? { rule, message } : { rule, message, line: at.line });
  };
  for (const { impl } of shader.functions) {
    if (!impl) continue;
    const blocks = blocksOf(impl.body);
    const variables = new Map<string, Variable>();
    for (const list of [shader.variables, impl.locals]) for (const each of list) variables.set(each.name, each);
    const context: Context = { shader, vocabulary, variables, definitions: definitionsIn(blocks, report), report };
    for (const block of blocks) for (const instr of block.instrs) checkInstr(instr, context);
    const unstructured = blocks.some(({ instrs }) =>
      instrs.some((it) => it.kind === "intrinsic" && it.name === "goto"),
    );
    if (!unstructured && checkStructure(impl.body, context)) checkDominance(impl.body, context);
  }
  return problems;
}
