import { numberedLike } from "../nir/diff/diff.js";
import { blocksOf, defOf, entryPoint, usesOf } from "../nir/tree/traverse.js";
import type { Func, Shader } from "../nir/tree/types.js";
import type { Result } from "../series/result.js";
import type { Reported } from "./report.js";

/** A value or a block. */
const NUMBERED = /%\d+|\bb\d+\b/g;

/** The result, with `change` made to each text that speaks of *after* by its own numbers. */
function rewritten<T extends Result>(result: T, change: (text: string) => string): T {
  const { verdict, reason, counterexample } = result;
  const { path, parting } = counterexample ?? {};
  const step = parting?.after && {
    ...parting.after,
    text: change(parting.after.text),
    operands: parting.after.operands.map(({ name, value }) => ({ name: change(name), value })),
  };
  return {
    ...result,
    reason: verdict === "invalid" ? change(reason) : reason.replace(/\bb\d+ of after\b/g, change),
    counterexample: counterexample && {
      ...counterexample,
      path: path && { ...path, after: change(path.after) },
      parting: parting && { ...parting, after: step },
    },
  };
}

function numbersIn({ impl }: Func): string[] {
  return blocksOf(impl?.body ?? []).flatMap(({ id, instrs }) => [
    `b${id}`,
    ...instrs.flatMap((instr) => [defOf(instr)?.id ?? [], usesOf(instr)].flat()).map((value) => `%${value}`),
  ]);
}

/** The diff's numbers for the values and blocks of *after* that a result cites. */
export function renumberingFor(result: Result, before: Shader, after: Shader): Record<string, string> | undefined {
  const cited = new Set<string>();
  rewritten(result, (text) => {
    for (const [name] of text.matchAll(NUMBERED)) cited.add(name);
    return text;
  });
  if (cited.size === 0) return undefined;
  // Each function has its own numbers.
  const line = result.counterexample?.parting?.after?.line ?? Number(/\(line (\d+)\)/.exec(result.reason)?.[1]);
  const holdsLine = ({ impl }: Func): boolean =>
    blocksOf(impl?.body ?? []).some(({ instrs }) => instrs.some((instr) => instr.line === line));
  const index = after.functions.indexOf(after.functions.find(holdsLine) ?? entryPoint(after) ?? after.functions[0]);
  if (index < 0) return undefined;
  const [own, shown] = [after, numberedLike(before, after)].map(({ functions }) => numbersIn(functions[index]));
  return Object.fromEntries(own.flatMap((name, i) => (cited.has(name) ? [[name, shown[i]]] : [])));
}

/** The result in the numbers of its diff, for a report that shows the two together. */
export function numberedLikeDiff(result: Reported): Reported {
  const numbers = result.evidence?.numbers;
  return numbers ? rewritten(result, (text) => text.replace(NUMBERED, (name) => numbers[name] ?? name)) : result;
}
