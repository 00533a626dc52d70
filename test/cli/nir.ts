import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { main } from "../../src/cli/program.js";

/** The program, for a test that needs a process of its own. */
export const MAIN = path.resolve(import.meta.dirname, "../../.test-build/cli/main.js");

/** A shader that writes `op(x, constant)`. `iadd 0` and `imul 1` behave alike. */
export function nir(op: string, constant: number, stage = "FRAGMENT") {
  const [input, output] =
    stage === "FRAGMENT" ? ["VARYING_SLOT_VAR0", "FRAG_RESULT_DATA0"] : ["VERT_ATTRIB_GENERIC0", "VARYING_SLOT_VAR0"];
  return `shader: MESA_SHADER_${stage}
source_blake3: {0x00000001, 0x00000002, 0x00000003, 0x00000004, 0x00000005, 0x00000006, 0x00000007, 0x00000008}
name: GLSL1
decl_var shader_in INTERP_MODE_FLAT none int x (${input}.x, 0, 0)
decl_var shader_out INTERP_MODE_NONE none int y (${output}.x, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:  // preds:
    32    %0 = deref_var &x (shader_in int)
    32    %1 = @load_deref (%0) (access=none)
    32    %2 = load_const (0x${constant.toString(16).padStart(8, "0")})
    32    %3 = ${op} %1, %2
    32    %4 = deref_var &y (shader_out int)
               @store_deref (%4, %3) (wrmask=x, access=none)
               // succs: b1
    block b1:
}

`;
}

/** Writes files to a folder that lasts as long as the test, and returns a function that gives their paths. */
export function scratch(files: Record<string, string | Buffer>) {
  const folder = mkdtempSync(path.join(tmpdir(), "nirvet-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const at = (name: string) => path.join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
  }
  return at;
}

export async function nirvet(argv: string[], io = {}) {
  let [stdout, stderr] = ["", ""];
  const status = await main(argv, {
    stdout: (text) => (stdout += text),
    stderr: (text) => (stderr += text),
    isTerminal: false,
    env: {},
    ...io,
  });
  return { status, stdout, stderr };
}

export async function json(...argv: string[]) {
  const { status, stdout, stderr } = await nirvet([...argv, "--json"]);
  return { status, stderr, ...JSON.parse(stdout) };
}
