/**
 * A shader that checks itself has blocks that no input reaches, for reasons beyond the prover. Where both sides compute
 * the condition alike, one more input may set it in both. The pair then does all that it did and more, so agreement
 * counts for the original, and disagreement shows nothing.
 */
import type { Pair, Program, Reg, Stmt } from "../core/program.js";
import { newSpace } from "../core/resources.js";
import { forEachStmt, rewritten } from "../core/statements.js";
import { Nesting } from "../execute/nesting.js";
import { NO_FLOAT_FLAGS } from "../nir/decode/float-rules.js";
import { printsOf, type NormalForms, type Prints } from "./changed-yields.js";

const SWITCHES = newSpace(
  { kind: "state", name: "forced conditions" },
  { kind: "input", family: "fixed", perLane: false },
);
const MAX_SWITCHES = 32;
/** How far a condition is taken apart in search of booleans that the other side has too. */
const MAX_DEPTH = 4;

type Alu = Extract<Stmt, { kind: "alu" }>;

/** The prints of the booleans that decide whether these blocks run, as far as the other side computes them too. */
function sharedConditions(program: Program, blocks: Set<number>, own: Prints, others: Prints): number[] {
  const nesting = new Nesting(program.body);
  const definitions = new Map<Reg, Alu>();
  const conditions = new Set<Reg>();
  const shared = (reg: Reg, depth: number): number[] => {
    const stmt = definitions.get(reg);
    if (!stmt || depth > MAX_DEPTH) return [];
    if (program.widths[reg] === 1 && others.all.has(own.of(reg))) return [own.of(reg)];
    return stmt.args.flatMap((arg) => shared(arg, depth + 1));
  };
  forEachStmt(program.body, (stmt) => {
    if (stmt.kind === "alu") definitions.set(stmt.dst, stmt);
    const branch = stmt.kind === "mark" && blocks.has(stmt.block) && nesting.of(stmt).branch;
    if (branch) conditions.add(branch.condition);
  });
  return [...conditions].flatMap((reg) => shared(reg, 0));
}

/** A switch of 0 or 1 is the value of its condition, and 2 or 3 leaves that alone. */
function withSwitches(program: Program, prints: Prints, switched: number[]): Program {
  const widths = [...program.widths];
  const constants = new Map(program.constants);
  const fresh = (width: number, value?: number): Reg => {
    if (value !== undefined) constants.set(widths.length, value);
    return widths.push(width) - 1;
  };
  const body = rewritten(program.body, (stmt): Stmt[] => {
    const number = stmt.kind === "alu" && widths[stmt.dst] === 1 ? switched.indexOf(prints.of(stmt.dst)) : -1;
    if (stmt.kind !== "alu" || number < 0) return [stmt];
    const [natural, word, isOn, wanted] = [fresh(1), fresh(32), fresh(1), fresh(1)];
    const rules = NO_FLOAT_FLAGS;
    return [
      { ...stmt, dst: natural },
      {
        kind: "load",
        dst: word,
        place: { space: SWITCHES, keys: [], address: fresh(32, 4 * number) },
        hint: "quarter",
      },
      { kind: "alu", op: "ult", dst: isOn, args: [word, fresh(32, 2)], rules },
      { kind: "alu", op: "ieq", dst: wanted, args: [word, fresh(32, 1)], rules },
      { kind: "alu", op: "select", dst: stmt.dst, args: [isOn, wanted, natural], rules },
    ];
  });
  return { ...program, body, widths, constants };
}

/** Undefined if none of the blocks has a condition that both sides share. */
export function withConditionsForced(pair: Pair, blocks: Set<number>[], normalForms?: NormalForms): Pair | undefined {
  const [older, newer] = printsOf(pair, normalForms);
  const conditions = [
    ...sharedConditions(pair.before, blocks[0], older, newer),
    ...sharedConditions(pair.after, blocks[1], newer, older),
  ];
  const switched = [...new Set(conditions)].slice(0, MAX_SWITCHES);
  if (switched.length === 0) return undefined;
  return { before: withSwitches(pair.before, older, switched), after: withSwitches(pair.after, newer, switched) };
}
