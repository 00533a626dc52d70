/** The benchmark's inputs: real dumps from the given logs, and generated shaders where a size must be exact. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { followDumps } from "../src/nir/logs/follow.js";
import { splitLog } from "../src/nir/logs/log.js";

export interface Step {
  before: string;
  after: string;
}

/** Every step of the logs that changes the text of a shader with an entry point. */
export function stepsOf(logs: string[]): Step[] {
  return logs.flatMap((log) =>
    followDumps(splitLog(readFileSync(log, "utf8"))).flatMap(({ previous, dump, shader, afterGap }) =>
      previous && !previous.damage && !dump.damage && !shader.library && !afterGap && previous.text !== dump.text
        ? { before: previous.text, after: dump.text }
        : [],
    ),
  );
}

/** Two folders of dumps spread evenly over the steps. In every hundredth pair, the second is the dump after a pass. */
export function writeFolders(steps: Step[], count: number, [before, after]: string[]): void {
  for (let i = 0; i < count; i++) {
    const step = steps[Math.floor((i * steps.length) / count)];
    const folder = String(Math.floor(i / 200));
    for (const side of [before, after]) {
      mkdirSync(path.join(side, folder), { recursive: true });
      writeFileSync(path.join(side, folder, `${i}.nir`), side === after && i % 100 === 0 ? step.after : step.before);
    }
  }
}

const OPERATIONS = ["iadd", "ixor", "imul", "isub", "umin"];

/** A chain of integer operations, or of floats. Versions commute the integer sums or fuse the float ones. */
function shader(number: number, { size, floats }: Shape, version: number): string {
  const links = Array.from({ length: size }, (_, i) => {
    const [last, value, product, result] = [i === 0 ? 1 : 9 + 3 * i, 10 + 3 * i, 11 + 3 * i, 12 + 3 * i].map(
      (n) => `%${n}`,
    );
    const operation = OPERATIONS[i % OPERATIONS.length];
    const operands = operation === "iadd" && version % 2 === 1 ? `${value}, ${last}` : `${last}, ${value}`;
    const word = (2654435761 * (i + 1) + 2 * number + (i === 0 ? 0 : 1)) >>> 0;
    const arithmetic =
      version % 2 === 1
        ? [`${result} = ffma ${last}, ${value}, %1`]
        : [`${product} = fmul ${last}, ${value}`, `${result} = fadd ${product}, %1`];
    const lines = [
      `${value} = load_const (0x${(floats ? 0x3f000000 | (word >>> 8) : word).toString(16)})`,
      ...(floats ? arithmetic : [`${result} = ${operation} ${operands}`]),
    ];
    return lines.map((line) => `    32    ${line}\n`).join("");
  });
  return `shader: MESA_SHADER_FRAGMENT
source_blake3: {0x${(number + 1).toString(16)}}
name: GLSL${number}
decl_var shader_in INTERP_MODE_FLAT none int x (VARYING_SLOT_VAR0.x, 0, 0)
decl_var shader_out INTERP_MODE_NONE none int y (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)

impl main {
    32    %0 = deref_var &x (shader_in int)
    32    %1 = @load_deref (%0) (access=none)
    32    %2 = load_const (0x${version.toString(16)})
${links.join("")}    32    %3 = deref_var &y (shader_out int)
               @store_deref (%3, %${9 + 3 * size}) (wrmask=x, access=none)
}
`;
}

export interface Shape {
  shaders: number;
  steps: number;
  /** Operations in each shader. */
  size: number;
  floats?: boolean;
}

/** A log in which no two dumps are equal. */
export function generatedLog(shape: Shape): string {
  const { shaders, steps } = shape;
  const history = (number: number): string[] =>
    Array.from({ length: steps + 1 }, (_, version) => `nir_pass\n${shader(number, shape, version)}`);
  return Array.from({ length: shaders }, (_, number) => history(number).join("")).join("");
}

const DUMPS_PER_SHADER = 50;
const CHANGED_SHADERS = 10;

/** Real dumps as ever new shaders. One in ten shaders has one real step; all other steps change nothing. */
export function* hugeLog(steps: Step[], bytes: number): Generator<string> {
  for (let number = 0, written = 0; written < bytes; number++) {
    const { before, after } = steps[(number * 7919) % steps.length];
    const hash = createHash("sha256").update(String(number)).digest("hex");
    const dump = (text: string): string =>
      `nir_opt_some_pass\n${text.replace(/^(?:name|label|source_\w+): .*\n/gm, "").replace("\n", `\nsource_blake3: {0x${hash}}\nname: GLSL${number}\n`)}\n`;
    const text = dump(before).repeat(DUMPS_PER_SHADER - 1) + dump(number % CHANGED_SHADERS === 0 ? after : before);
    written += text.length;
    yield text;
  }
}
