import { ALU_OPS } from "../../nir/spec/alu/index.js";
import { VOCABULARY } from "../../targets/index.js";
import { blocksOf, defOf, instrsOf } from "../../nir/tree/traverse.js";
import { implsOf } from "../../nir/edit/rewrite.js";
import type { Instr, Shader } from "../../nir/tree/types.js";

/** The opcodes, intrinsics and texture sources that the checker gives a meaning. */
export const KNOWN_OPERATIONS: ReadonlySet<string> = new Set([
  ...ALU_OPS.keys(),
  ...VOCABULARY.intrinsics.keys(),
  ...VOCABULARY.textureOps.keys(),
  ...VOCABULARY.textureSources.keys(),
  ...[...VOCABULARY.textureOps.values()].flatMap(({ sources }) => sources),
]);

/** The names in a shader that a rename or a list of illegal operations can mean. */
export function operationsOf(shader: Shader): string[] {
  return instrsOf(shader).flatMap(namesOf);
}

function namesOf(instr: Instr): string[] {
  if (instr.kind === "tex") return [instr.op, ...instr.srcs.map((src) => src.role)];
  return instr.kind === "alu" ? [instr.op] : instr.kind === "intrinsic" ? [instr.name] : [];
}

/** Those of `illegal` that the shader uses. In `name@bits`, the width is the result's, or else the first source's. */
export function illegalIn(shader: Shader, illegal: string[]): string[] {
  const used = new Set<string>();
  for (const impl of implsOf(shader)) {
    const instrs = blocksOf(impl.body).flatMap((block) => block.instrs);
    const widths = new Map(instrs.flatMap((instr) => defOf(instr) ?? []).map((def) => [def.id, def.bits]));
    for (const instr of instrs) {
      const bits = defOf(instr)?.bits ?? (instr.kind === "intrinsic" ? widths.get(instr.srcs[0]) : undefined);
      for (const name of namesOf(instr)) used.add(name).add(`${name}@${bits}`);
    }
  }
  return illegal.filter((operation) => used.has(operation));
}
