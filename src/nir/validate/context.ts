import { ByValue } from "../tree/by-value.js";
import type { Vocabulary } from "../spec/vocabulary.js";
import { defOf } from "../tree/traverse.js";
import type { Block, Def, Instr, Shader, Variable } from "../tree/types.js";

export interface Problem {
  rule: "definition" | "dominance" | "size" | "operands" | "phi" | "jump" | "structure" | "deref" | "variable" | "call";
  message: string;
  line?: number;
}

export interface Definition {
  def: Def;
  instr: Instr;
  block: number;
  /** Its place in the block. */
  position: number;
}

/** One function being validated. */
export interface Context {
  shader: Shader;
  vocabulary: Vocabulary;
  /** The shader's and the function's own, by name. */
  variables: Map<string, Variable>;
  definitions: ByValue<Definition>;
  report(rule: Problem["rule"], message: string, at?: Instr): void;
}

export function definitionsIn(blocks: Block[], report: Context["report"]): ByValue<Definition> {
  const definitions = new ByValue<Definition>();
  for (const block of blocks) {
    for (let position = 0; position < block.instrs.length; position++) {
      const instr = block.instrs[position];
      const def = defOf(instr);
      if (!def) continue;
      if (definitions.has(def.id)) report("definition", `%${def.id} is defined twice`, instr);
      else definitions.set(def.id, { def, instr, block: block.id, position });
    }
  }
  return definitions;
}

export function sizeOf({ bits, components }: Pick<Def, "bits" | "components">): string {
  return components === 1 ? `${bits}` : `${bits}x${components}`;
}
