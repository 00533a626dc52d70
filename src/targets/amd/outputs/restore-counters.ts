/** The driver turns each query counter into an atomic addition to a word of its own. */
import type { Restored } from "../../../lower/placer.js";
import { rewrite } from "../../../nir/edit/rewrite.js";
import { Terms, type Term } from "../../../nir/edit/terms.js";
import { defOf, entryPoint, instrsOf, usesOf } from "../../../nir/tree/traverse.js";
import type { Intrinsic, Shader } from "../../../nir/tree/types.js";
import { lookUp } from "../../../nir/spec/fates.js";

/** With the source that is added. */
const ADDITIONS: Record<string, number> = { ssbo_atomic: 2, global_atomic_amd: 1, global_atomic: 1, gds_atomic_add_amd: 0 };

const isCounter = ({ name }: Intrinsic): boolean => /^atomic_add_\w+_count_amd$/.test(name);

const atomicsOf = (shader: Shader): Intrinsic[] =>
  instrsOf(shader).filter((instr): instr is Intrinsic => instr.kind === "intrinsic" && instr.name.includes("atomic"));

/** Undefined unless it has only constants, arguments and what they point to. */
function formulaOf({ op, instr, component, operands, value }: Term, depth = 8): string | undefined {
  if (value !== undefined) return String(value);
  const isLoad = op === "load_scalar_arg_amd" || /^load_(global|smem)/.test(op);
  if (depth === 0 || (instr.kind !== "alu" && !isLoad)) return undefined;
  const parts = operands.flat().map((operand) => formulaOf(operand, depth - 1));
  const base = instr.kind === "intrinsic" ? instr.indices.base : "";
  return parts.includes(undefined) ? undefined : `${op} ${base} ${component}(${parts.join()})`;
}

export function withCountersRestored(after: Shader, before: Shader): Restored | undefined {
  const older = atomicsOf(before);
  if (!older.some(isCounter) || atomicsOf(after).some(isCounter)) return undefined;
  const shader = structuredClone(after);
  const [newer, impl] = [atomicsOf(shader), entryPoint(shader)?.impl];
  if (!impl || newer.length !== older.length) return undefined;
  const [terms, used] = [new Terms(impl), new Set(instrsOf(shader).flatMap(usesOf))];
  const [homes, restored] = [new Map<string, string>(), new Map<Intrinsic, Intrinsic>()];
  for (const [i, counter] of older.entries()) {
    if (!isCounter(counter)) continue;
    const { name, srcs, indices } = newer[i];
    const data = lookUp(ADDITIONS, name);
    if (data === undefined || (indices.atomic_op ?? "iadd") !== "iadd" || used.has(defOf(newer[i])?.id ?? -1)) return undefined;
    const address = srcs.flatMap((src, at) => (at === data ? [] : terms.of(src).map((term) => formulaOf(term))));
    const [which, where] = [`${counter.name} ${counter.indices.stream_id}`, `${name} ${indices.base} ${address.join()}`];
    // A counter has one word, and a word one counter.
    if (address.includes(undefined) || (homes.get(which) ?? where) !== where || (homes.get(where) ?? which) !== which)
      return undefined;
    homes.set(which, where).set(where, which);
    restored.set(newer[i], { ...counter, srcs: [srcs[data]] });
  }
  rewrite(shader, (instr, b) => {
    const counter = restored.get(instr as Intrinsic);
    if (!counter) return undefined;
    b.effect(counter.name, counter.srcs, counter.indices);
    return "remove";
  });
  return { before, after: shader, assumption: "each query counter to have a word of its own" };
}
