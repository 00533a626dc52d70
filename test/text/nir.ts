import { readFileSync } from "node:fs";
import { instrsOf } from "../../src/nir/tree/traverse.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { printShader } from "../../src/nir/syntax/print.js";

export const dialect = (release) => readFileSync(new URL(`dialects/${release}.txt`, import.meta.url), "utf8");

/** A dump around `body`, whose first line is line 3 when there is no header. */
export const dump = (body, header = "", stage = "FRAGMENT") =>
  `shader: MESA_SHADER_${stage}\n${header && `${header}\n`}impl main {\n${body}\n}\n`;

/** The instructions of a dump as they are printed again, without sizes, comments of layout or padding. */
export function reprinted(text) {
  const lines = printShader(parseShader(text)).split("\n");
  return lines
    .slice(lines.indexOf("impl main {") + 1)
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter((line) => line && !/^(block |\/\/|\}$)/.test(line));
}

export function withoutLines(shader) {
  for (const instr of instrsOf(shader)) delete instr.line;
  return shader;
}
