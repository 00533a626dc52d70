/** Shows that what testing has not seen cannot be seen. That lets a verdict be `tested`, and never `proved`. */
import type { Code, OpaqueCall, Reg, Stmt } from "../core/program.js";
import { newSpace } from "../core/resources.js";
import { readsOf, rewritten, writesOf, type Yield } from "../core/statements.js";
import { groupBy } from "../core/group-by.js";
import { PURE } from "../nir/spec/intrinsics/op.js";
import { traced } from "./encode.js";
import { goalsOf } from "./goals.js";
import { cone, type Term } from "./terms/graph.js";

const PROBE = /^result of probe (\d+) /;

/** A copy of a program in which each of these yields is an unknown function of what it was computed from. */
export function withProbes<Program extends Code>(code: Program, yields: Yield[]): Program {
  const widths = [...code.widths];
  const probes = groupBy(yields.entries(), ([, { stmt }]) => stmt);
  const call = (number: number, dsts: Reg[], args: Reg[]): OpaqueCall => {
    const id = { kind: "opaque", signature: `probe ${number}` } as const;
    const space = newSpace(id, { kind: "input", family: "fixed", perLane: false });
    return { kind: "opaque", dsts, args, space, cause: "", opacity: { ...PURE, isLanewise: true } };
  };
  const probed = (original: Stmt): Stmt[] => {
    const [ahead, behind]: Stmt[][] = [[], []];
    let stmt = original;
    for (const [number, { part }] of probes.get(original) ?? []) {
      const through = (reg: Reg): Reg => {
        ahead.push(call(number, [widths.push(widths[reg]) - 1], [reg]));
        return widths.length - 1;
      };
      if (stmt.kind === "copy") stmt = { ...stmt, srcs: stmt.srcs.with(part!, through(stmt.srcs[part!])) };
      else if (stmt.kind === "store") stmt = { ...stmt, value: through(stmt.value) };
      else if (stmt.kind === "atomic") stmt = { ...stmt, data: through(stmt.data) };
      else if (stmt.kind === "alu" && part !== undefined)
        stmt = { ...stmt, args: stmt.args.with(part + 1, through(stmt.args[part + 1])) };
      else behind.push(call(number, writesOf(stmt), stmt.kind === "sample" ? readsOf(stmt) : writesOf(stmt)));
    }
    return [...ahead, stmt, ...behind];
  };
  return { ...code, widths, body: rewritten(code.body, probed) };
}

/** The indices of the yields that may reach something observable. Undefined if the program is too large to tell. */
function mayBeObserved(code: Code, yields: Yield[], treatment: "unroll" | "sum"): Set<number> | undefined {
  const found = traced({ before: code, after: withProbes(code, yields) }, treatment, (g, traces) => ({
    traces,
    goals: goalsOf(g, traces, code.stage, true),
  }));
  if (!found?.goals) return undefined;
  const carried = groupBy(
    found.traces.after.loops.flatMap((loop) => loop.carried),
    ({ symbol }) => symbol.name,
  );
  const seen = new Set<Term>();
  const numbers = new Set<number>();
  for (let roots = found.goals.flatMap(({ given, right }) => [given, right]); roots.length > 0;) {
    const terms = cone(roots, (term) => seen.has(term));
    roots = terms.flatMap(({ name }) => carried.get(name)?.flatMap(({ first, next }) => [first, next]) ?? []);
    for (const term of terms) {
      seen.add(term);
      const probe = term.op === "unknown" && PROBE.exec(term.name);
      if (probe) numbers.add(Number(probe[1]));
    }
  }
  return numbers;
}

/** Those of the yields on which nothing observable depends, whatever their values. */
export function unobservable<T extends Yield>(code: Code, yields: T[]): T[] {
  const live = mayBeObserved(code, yields, "unroll") ?? mayBeObserved(code, yields, "sum");
  return live ? yields.filter((_, number) => !live.has(number)) : [];
}
