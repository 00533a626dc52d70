/** Small changes to a program that keep it valid, terminating and defined. */
import { Random } from "../../core/random.js";
import type { Feature } from "../program/features.js";
import type { Program, Statement } from "../program/tree.js";
import { BOOL } from "../program/types.js";
import { usesOf } from "../program/uses.js";
import { childrenOf, codeOf, rewrite, statementsIn } from "../program/walk.js";
import { expression, storable } from "./expressions.js";
import { emptyScope, stageScope } from "./program.js";
import type { Scope } from "./scope.js";
import { after, block } from "./statements.js";

interface Site {
  statement: Statement;
  scope: Scope;
}

function sitesIn(body: Statement[], start: Scope): Site[] {
  let scope = start;
  return body.flatMap((statement) => {
    const site = { statement, scope };
    const isLoop = statement.kind === "loop";
    const inner = { ...scope, depth: scope.depth - 1, loops: scope.loops - Number(isLoop) };
    // A `break` only shortens a loop. A `continue` could skip its step.
    if (isLoop) inner.jumps = ["break"];
    scope = after(scope, statement);
    const blocks = isLoop ? [statement.body] : childrenOf(statement).blocks;
    return [site, ...blocks.flatMap((it) => sitesIn(it, statement.kind === "block" ? site.scope : inner))];
  });
}

function replacement({ statement, scope }: Site): Statement[] {
  const { random } = scope;
  const isFree = !statement.isPinned && statement.kind !== "declare";
  if (!isFree || random.oneIn(2)) return [{ kind: "block", body: block(scope, 1) }, { ...statement }];
  if (statement.kind === "assign" && !random.oneIn(3))
    return [{ ...statement, value: storable(scope, statement.target.type) }];
  if (statement.kind === "if" && !random.oneIn(3)) return [{ ...statement, condition: expression(scope, BOOL) }];
  return [];
}

function firstFreeName(program: Program): number {
  const declared = statementsIn(codeOf(program)).flatMap((it) => (it.kind === "declare" ? it.variable : []));
  const names = [...declared, ...usesOf(program).flatMap(({ structs }) => structs)].map(({ name }) => name);
  return 1 + Math.max(0, ...names.map((name) => Number(name.replace(/\D/g, ""))));
}

export function mutate(original: Program, seed: number, features: ReadonlySet<Feature>): Program {
  const random = new Random(seed);
  const program = rewrite(original);
  const base = emptyScope(random, features, firstFreeName(program));
  const sites = program.stages.flatMap(({ body }, index) => {
    // The first statement declares the stage's sum, and the rest of the top level only hands it on.
    const scope = { ...stageScope(base, program, index), jumps: [] };
    return body.flatMap((it) => (it.kind === "block" ? sitesIn(it.body, scope) : []));
  });
  const chosen = new Set(sites.length > 0 ? [0, 1, 2].map(() => random.pick(sites)) : []);
  return rewrite(program, { statements: new Map([...chosen].map((site) => [site.statement, replacement(site)])) });
}
