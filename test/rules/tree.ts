// A stand-in for the part of a Mesa tree that holds rules. Its opcodes have the signatures of the project's rows.
import { ALU_OPS } from "../../src/nir/spec/alu/index.js";

export const RULES = "src/compiler/nir/nir_opt_algebraic.py";
export const OPCODES = "src/compiler/nir/nir_opcodes.py";

/** The line of the first rule in a file made by `rulesFile`. */
export const FIRST_LINE = 5;

export function opcodesFile({ hasControls = true } = {}) {
  const typeOf = ({ type, bits }) => `${type}${bits || ""}`;
  const rows = [...ALU_OPS, ["invented", ALU_OPS.get("ineg")!] as const].map(([name, { srcs, dest }]) => [
    name,
    {
      input_types: srcs.map(typeOf),
      input_sizes: srcs.map(({ components }) => components),
      output_type: typeOf(dest),
      output_size: dest.components,
      algebraic_properties: /^[if](add|mul)$/.test(name) ? "2src_commutative" : "",
      ...(hasControls && { valid_fp_math_ctrl: "" }),
    },
  ]);
  return `from types import SimpleNamespace\nopcodes = {name: SimpleNamespace(**row) for name, row in ${JSON.stringify(rows)}}\n`;
}

/** Each rule is a line of Python, without its comma. */
export const rulesFile = (...rules: string[]) => `import nir_algebraic
from nir_algebraic import TestStatus
a, b, c = "abc"
rules = [
${rules.map((rule) => `    ${rule},`).join("\n")}
]
print(nir_algebraic.AlgebraicPass("tidy", rules).render())
`;
