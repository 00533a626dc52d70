import { forEachNode, blocksOf } from "../nir/tree/traverse.js";
import type { If, Instr, Shader } from "../nir/tree/types.js";
import { intrinsicOp } from "../targets/index.js";
import { waterfallBranches } from "./waterfall.js";

const ALWAYS_TAKEN = "divergent always taken";

/** A back end may run an access to a buffer or a message once for the whole wave, whatever its lanes. */
function needsNoLane(instr: Instr): boolean {
  if (instr.kind !== "intrinsic") return instr.kind !== "tex" && instr.kind !== "call" && instr.kind !== "jump";
  const op = intrinsicOp(instr.name);
  if (instr.srcs.length === 0) return instr.def !== undefined && op !== undefined;
  if (op?.meaning.action === "query lanes") return true;
  if (op?.roles?.includes("descriptor")) return instr.def === undefined;
  return op !== undefined && "memory" in op.meaning && op.meaning.memory === "shared";
}

/** Whether running both branches with no lane active does nothing. */
function isHarmless(node: If): boolean {
  const nodes = [...node.then, ...node.else];
  let hasLoop = false;
  forEachNode(nodes, ({ kind }) => (hasLoop ||= kind === "loop"));
  return !hasLoop && blocksOf(nodes).every(({ instrs }) => instrs.every(needsNoLane));
}

function branchesOf({ functions }: Shader): If[] {
  const branches: If[] = [];
  for (const { impl } of functions) forEachNode(impl?.body ?? [], (node) => node.kind === "if" && branches.push(node));
  return branches;
}

/**
 * A back end leaves out the jump over a branch that is `divergent always taken`, so *after* may drop such a hint, and
 * add one only where that jump does not matter or is never made.
 * Equally many branches correspond in order; otherwise they are counted.
 */
export function addedHint(before: Shader, after: Shader): string | undefined {
  const isGrounded = (node: If): boolean => isHarmless(node) || waterfallBranches(after).has(node);
  const is = branchesOf(after).map((node) => (node.hint === ALWAYS_TAKEN && isGrounded(node) ? undefined : node.hint));
  if (!is.some(Boolean)) return undefined;
  const was = branchesOf(before).map(({ hint }) => hint);
  const count = (hints: (string | undefined)[], hint: string): number => hints.filter((each) => each === hint).length;
  const added = is.find(
    (hint, i) => hint && (was.length === is.length ? was[i] !== hint : count(is, hint) > count(was, hint)),
  );
  return added && `a branch is newly marked '${added}'`;
}
