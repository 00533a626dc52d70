import { forEachNode } from "../nir/tree/traverse.js";
import type { Shader } from "../nir/tree/types.js";

/** One entry for each `if`, in program order. */
function hintsOf({ functions }: Shader): (string | undefined)[] {
  const hints: (string | undefined)[] = [];
  for (const { impl } of functions)
    forEachNode(impl?.body ?? [], (node) => node.kind === "if" && hints.push(node.hint));
  return hints;
}

/**
 * A back end leaves out the jump over a branch that is `divergent always taken`, so *after* may drop such a hint but
 * not add it. Equally many branches correspond in order; otherwise the hints are counted.
 */
export function addedHint(before: Shader, after: Shader): string | undefined {
  const is = hintsOf(after);
  if (!is.some(Boolean)) return undefined;
  const was = hintsOf(before);
  const count = (hints: (string | undefined)[], hint: string): number => hints.filter((each) => each === hint).length;
  const added = is.find(
    (hint, i) => hint && (was.length === is.length ? was[i] !== hint : count(is, hint) > count(was, hint)),
  );
  return added && `a branch is newly marked '${added}'`;
}
