import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Operand } from "../../src/nir/spec/alu/index.js";

export interface MesaOpcode {
  name: string;
  index: number;
  srcs: Operand[];
  dest: Operand;
}

const NIR = "src/compiler/nir";

/** What the evaluator calls, in one release or another. The linker drops the rest of each file. */
const SUPPORT = [
  ..."half_float softfloat double bitscan float8 u_math".split(" ").map((name) => `src/util/${name}.c`),
  "src/c11/impl/threads_posix.c",
  `${NIR}/nir.c`,
];
const DEFINES = ["_GNU_SOURCE", "HAVE_PTHREAD", "HAVE_STRUCT_TIMESPEC", "HAVE_ENDIAN_H", "HAVE_SECURE_GETENV"];

function execute(command: string, args: string[], input?: string): string {
  return execFileSync(command, args, { input, encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });
}

/** Runs the generators that Mesa's own build would, leaving the tree untouched. */
function generateSources(tree: string, out: string): void {
  const python = (script: string, ...args: string[]): string =>
    execute(process.env.PYTHON ?? "python3", ["-B", join(tree, script), ...args]);
  const save = (file: string, text: string): void => {
    mkdirSync(dirname(join(out, file)), { recursive: true });
    writeFileSync(join(out, file), text);
  };
  save("nir_opcodes.h", python(`${NIR}/nir_opcodes_h.py`));
  save("nir_builder_opcodes.h", python(`${NIR}/nir_builder_opcodes_h.py`));
  save("nir_opcodes.c", python(`${NIR}/nir_opcodes_c.py`));
  save("nir_constant_expressions.c", python(`${NIR}/nir_constant_expressions.py`));
  for (const header of ["nir_intrinsics", "nir_intrinsics_indices"]) {
    const script = `${NIR}/${header}_h.py`;
    const takesFolder = readFileSync(join(tree, script), "utf8").includes("--outdir");
    python(script, ...(takesFolder ? ["--outdir", out] : ["--out", join(out, `${header}.h`)]));
  }
  const [types, formats] = ["src/compiler/builtin_types_h.py", "src/util/format/u_format.yaml"];
  if (existsSync(join(tree, types))) python(types, join(out, "builtin_types.h"));
  if (existsSync(join(tree, formats))) {
    save("util/format/u_format_gen.h", python("src/util/format/u_format_table.py", join(tree, formats), "--enums"));
  }
}

/** Compiles the tree's constant evaluator in the folder `out`, and returns the program's path. */
export function buildEvaluator(tree: string, out: string): string {
  generateSources(tree, out);
  const program = join(out, "driver");
  const reportsPoison = readFileSync(join(tree, NIR, "nir_constant_expressions.h"), "utf8").includes("poison");
  execute(process.env.CC ?? "cc", [
    ...[
      "-w",
      "-ffp-contract=off",
      "-ffunction-sections",
      "-fdata-sections",
      "-Wl,--gc-sections",
      "-o",
      program,
      `-I${out}`,
    ],
    ...["include", "src", "src/compiler", NIR, "src/util", "src/gallium/include"].map((dir) => `-I${join(tree, dir)}`),
    ...[...DEFINES, ...(reportsPoison ? ["MESA_26"] : [])].map((name) => `-D${name}`),
    fileURLToPath(new URL("driver.c", import.meta.url)),
    join(out, "nir_opcodes.c"),
    join(out, "nir_constant_expressions.c"),
    ...SUPPORT.map((file) => join(tree, file)).filter((file) => existsSync(file)),
    "-lm",
  ]);
  return program;
}

export function listOpcodes(program: string): MesaOpcode[] {
  const lines = execute(program, ["list"]).trimEnd().split("\n");
  return lines.map((line, index) => {
    const [name, ...words] = line.split(" ");
    const operands = words.map((word) => {
      const [type, bits, components] = word.split(":");
      return { type: type as Operand["type"], bits: Number(bits), components: Number(components) };
    });
    return { name, index, srcs: operands.slice(0, -1), dest: operands[operands.length - 1] };
  });
}

/** Mesa's result for each row of operands, or nothing where its evaluator crashed. */
export function fold(
  program: string,
  opcode: MesaOpcode,
  width: number,
  mode: number,
  rows: bigint[][],
): (bigint[] | undefined)[] {
  const questions = rows.map((row) => `${opcode.index} ${width} ${mode} ${row.map((x) => x.toString(16)).join(" ")}\n`);
  const answers = execute(program, [], questions.join("")).trimEnd().split("\n");
  const bits = opcode.dest.bits || width;
  return answers.map((line) =>
    line === "trap" ? undefined : line.split(" ").map((word) => BigInt.asUintN(bits, BigInt(`0x${word}`))),
  );
}
