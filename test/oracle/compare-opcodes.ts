/**
 * Compares every ALU opcode, at every width and in every float mode, with the constant evaluator of a Mesa source tree.
 *
 *   npm run test:opcodes -- MESA_SOURCE_TREE [OPCODE_PATTERN]
 *
 * Exits 1 on a disagreement that disagreements.ts does not explain.
 */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { aluOp, type AluOp, type Operand } from "../../src/nir/spec/alu/index.js";
import { evaluator, scalarOperands, widthsOf } from "../machine/evaluate.js";
import { DISAGREEMENTS } from "./disagreements.js";
import { asFloat, FINDINGS, isSignallingNan, judge, MODES } from "./judge.js";
import { buildEvaluator, fold, listOpcodes, type MesaOpcode } from "./mesa.js";
import { operandRows } from "./operands.js";

/** Counts evaluations under a heading, and remembers their opcodes and the first of them. */
class Tally extends Map<string, { count: number; opcodes: Set<string>; example?: string }> {
  note(heading: string, opcode: string, example?: () => string): void {
    if (!this.has(heading)) this.set(heading, { count: 0, opcodes: new Set(), example: example?.() });
    this.get(heading)!.count++;
    this.get(heading)!.opcodes.add(opcode);
  }
}

const [findings, explained, unexplained] = [new Tally(), new Tally(), new Tally()];

const hex = (values: (bigint | number)[]): string => values.map((value) => `0x${value.toString(16)}`).join(" ");
const decode = (value: bigint | number, type: string, bits: number): number =>
  type === "float" ? asFloat(value, bits) : Number(value);

/** Ours may allow more widths, as later releases do. Whether an integer is called signed changes nothing. */
function hasSameSignature(ours: AluOp, theirs: MesaOpcode): boolean {
  const kind = ({ type }: Operand): string => type.replace("uint", "int");
  const [a, b] = [ours, theirs].map(({ srcs, dest }) => [...srcs, dest]);
  const fits = (x: Operand, y: Operand): boolean =>
    kind(x) === kind(y) && x.components === y.components && (x.bits === 0 || x.bits === y.bits);
  return a.length === b.length && a.every((operand, i) => fits(operand, b[i]));
}

function compare(program: string, opcode: MesaOpcode, op: AluOp, width: number, mode: number): void {
  const { name, dest } = opcode;
  const [scalars, resultWidth] = [scalarOperands(opcode, width), dest.bits || width];
  const rows = operandRows(scalars);
  // Mesa folds an opcode whose precondition is broken like any other, and so does the newer shader.
  const evaluate = evaluator(op, width, MODES[mode].rules, false);
  fold(program, opcode, width, mode, rows).forEach((theirs, i) => {
    const ours = evaluate(rows[i]);
    const finding = judge(ours, theirs, dest.type === "float" ? resultWidth : undefined);
    findings.note(finding, name);
    if (finding !== "different") return;

    const example = {
      width,
      resultWidth,
      hasSignallingNan: scalars.some(({ type, bits }, j) => type === "float" && isSignallingNan(rows[i][j], bits)),
      mode: MODES[mode].name,
      operands: rows[i].map((value, j) => decode(value, scalars[j].type, scalars[j].bits)),
      ours: ours.map(({ bits }) => decode(bits, dest.type, resultWidth)),
      theirs: theirs!.map((bits) => decode(bits, dest.type, resultWidth)),
    };
    const where = `${name}@${width} ${example.mode}`;
    const show = (): string =>
      `${where} ${hex(rows[i])}: ours ${hex(ours.map(({ bits }) => bits))}, Mesa's ${hex(theirs!)}`;
    const known = DISAGREEMENTS.find(({ opcodes, applies }) => opcodes.test(name) && applies(example));
    (known ? explained : unexplained).note(known?.title ?? where, name, show);
  });
}

function compareAll(program: string, pattern: RegExp): void {
  const opcodes = listOpcodes(program).filter(({ name }) => pattern.test(name));
  for (const opcode of opcodes) {
    const op = aluOp(opcode.name);
    if (!op) continue;
    const hasFloats = [...op.srcs, op.dest].some(({ type }) => type === "float");
    if (!hasSameSignature(op, opcode)) {
      unexplained.note(opcode.name, opcode.name, () => `${opcode.name} has another signature in this Mesa`);
      continue;
    }
    for (const width of widthsOf(opcode)) {
      for (let mode = 0; mode < (hasFloats ? MODES.length : 1); mode++) compare(program, opcode, op, width, mode);
    }
  }
  const missing = opcodes.map(({ name }) => name).filter((name) => !aluOp(name));
  console.log(
    `${opcodes.length - missing.length} of ${opcodes.length} opcodes compared. Not supported: ${missing.join(" ")}\n`,
  );
  if (missing.length === opcodes.length) process.exitCode = 1;
}

function report(): void {
  for (const finding of FINDINGS) {
    const { count = 0, opcodes = [] } = findings.get(finding) ?? {};
    const names = finding === "equal" || finding === "different" ? "" : `: ${[...opcodes].join(" ")}`;
    console.log(`${String(count).padStart(10)} ${finding}${names}`);
  }
  console.log("\nExplained in docs/opcodes.md:");
  for (const [title, { count, opcodes, example }] of explained) {
    console.log(`${String(count).padStart(10)} ${title}: ${[...opcodes].join(" ")}\n${" ".repeat(11)}${example}`);
  }
  console.log(`\nNot explained:${unexplained.size ? "" : " none"}`);
  for (const { count, example } of unexplained.values()) console.log(`${String(count).padStart(10)} ${example}`);
  if (unexplained.size) process.exitCode = 1;
}

const [tree, pattern = ""] = process.argv.slice(2);
if (!tree || !existsSync(join(tree, "src/compiler/nir/nir_constant_expressions.py"))) {
  console.error("usage: npm run test:opcodes -- MESA_SOURCE_TREE [OPCODE_PATTERN]");
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), "nirvet-opcodes-"));
try {
  compareAll(buildEvaluator(resolve(tree), folder), new RegExp(pattern));
  report();
} catch (error) {
  console.error(
    `${(error as Error).message}\n\nThis needs a C compiler (CC) and Python with Mako and PyYAML (PYTHON).`,
  );
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true });
}
