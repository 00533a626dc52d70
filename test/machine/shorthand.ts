import { floatBits } from "../../src/core/primitives/float-format.js";

function literalBits(literal) {
  return literal.includes(".") ? floatBits(Number(literal), 32) : Number(literal) >>> 0;
}

/**
 * NIR text from a shorthand in which values have names, `#1` and `#1.0` are 32-bit constants, and blocks are implied:
 * they count up from b0, with a new one after each brace.
 */
export function expandShorthand(stage, header, body) {
  const numbers = new Map();
  const numbered = body.replace(/%\w+|#-?[\dx.a-f]+/g, (word) => {
    if (!numbers.has(word)) numbers.set(word, numbers.size);
    return `%${numbers.get(word)}`;
  });
  const constants = [...numbers]
    .filter(([word]) => word[0] === "#")
    .map(([word, id]) => `32 %${id} = load_const (0x${literalBits(word.slice(1)).toString(16).padStart(8, "0")})`);
  let blocks = 0;
  const label = () => `block b${blocks++}:`;
  const lines = [label(), ...constants];
  for (const line of numbered.split("\n").map((text) => text.trim())) {
    lines.push(line, ...(/[{}]$/.test(line) ? [label()] : []));
  }
  const declarations = header.split("\n").map((line) => line.trim());
  return [
    `shader: MESA_SHADER_${stage}`,
    ...declarations,
    "decl_function main () (entrypoint)",
    "impl main {",
    ...lines,
    label(),
    "}\n",
  ]
    .filter(Boolean)
    .join("\n");
}
