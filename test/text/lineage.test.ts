import { expect, it } from "vitest";
import { followDumps } from "../../src/nir/logs/follow.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { dump } from "./nir.js";

/** How many shaders a log seems to have, of passes that leave these instructions. */
function shadersIn(header: string, ...steps: [pass: string, ...instrs: string[]][]): number {
  const log = steps.map(([pass, ...instrs]) => `${pass}\n${dump(instrs.map((it) => `  ${it}`).join("\n"), header)}`);
  return new Set(followDumps(splitLog(log.join(""))).map(({ shader }) => shader)).size;
}

const HASH = "source_blake3: {0x00000001}";
const store = (mode: string): string[] => [`32 %0 = deref_var &v (${mode} float)`, "@store_deref (%0, %0)"];
const OUTPUT = "@store_output (%0, %0)";

it.each([
  ["function_temp", 1],
  ["shader_out", 2],
])("derefs of a %s come back: %i shaders", (mode, count) => {
  const found = shadersIn(
    `${HASH}\nname: GLSL1`,
    ["nir_opt_cse", ...store("shader_out")],
    ["nir_lower_io", OUTPUT],
    ["nir_unlower_io", ...store("shader_out")],
    ["nir_lower_io", OUTPUT],
    ["gpu_gather_outputs", ...store(mode)],
  );
  expect(found).toBe(count);
});

it("lets a driver's own pass bring back one system value and some arithmetic", () => {
  const [index, product, less] = ["32 %0 = @load_local_invocation_index", "32 %1 = imul %0, %0", "1 %2 = ult %0, %0"];
  const found = shadersIn(
    HASH,
    ["nir_opt_cse", index, product, less],
    ["nir_lower_compute_system_values", product, less],
    ["nir_opt_algebraic", less],
    ["nir_opt_dce", OUTPUT],
    ["gpu_lower_mesh", index, product, less],
  );
  expect(found).toBe(1);
});
