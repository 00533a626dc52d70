// Prints the scalar program of a dump, a statement a line: npx tsx bench/lower.ts shader.nir
import { readFileSync } from "node:fs";
import type { Place, Reg, Stmt } from "../src/core/program.js";
import { childLists, readsOf, writesOf } from "../src/core/statements.js";
import { lowerAlone } from "../src/link/pair.js";
import { parseShader } from "../src/nir/syntax/parse.js";

const { body, constants } = lowerAlone(parseShader(readFileSync(process.argv[2], "utf8")));

const list = (regs: Reg[]): string => regs.map((reg) => constants.get(reg) ?? `r${reg}`).join(", ");
const placeOf = ({ space, keys, address }: Place): string => `"${space.name}"[${list(keys)}] + ${list([address])}`;

function describe(stmt: Stmt): string {
  switch (stmt.kind) {
    case "alu":
      return `${stmt.op} ${list(stmt.args)}`;
    case "load":
      return `load ${placeOf(stmt.place)}`;
    case "store":
      return `store ${placeOf(stmt.place)}, ${list([stmt.value])}`;
    case "opaque":
      return `opaque ${stmt.opacity.purity} "${stmt.space.name}" ${list(stmt.args)}`;
    case "jump":
      return stmt.type;
    default:
      return `${stmt.kind} ${list(readsOf(stmt))}`.trim();
  }
}

function print(stmts: Stmt[], indent: string): void {
  for (const stmt of stmts.filter(({ kind }) => kind !== "mark")) {
    const results = list(writesOf(stmt));
    const { state = {}, guarantees = [], promises = [] } = stmt.annotations ?? {};
    const notes = [...Object.entries(state).map((entry) => entry.join("=")), ...guarantees, ...promises].join(", ");
    console.log(`${indent}${results && `${results} = `}${describe(stmt)}${notes && `  {${notes}}`}`);
    childLists(stmt).forEach((children, i) => {
      if (i > 0 && children.length > 0) console.log(indent + (stmt.kind === "if" ? "else" : "continuing"));
      print(children, `${indent}  `);
    });
  }
}

print(body, "");
