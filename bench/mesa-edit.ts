// MESA_SOURCE=/path/to/mesa-26.1.6 MESA_SCRATCH=~/scratch npm run bench:mesa -- radv iris
// How long a wrong one-line edit waits for its answer. docs/presets.md has the method and the figures.
import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";
import { checkOutRelease, cleanUp, edit, folder, placeOptions, version } from "../test/mesa/checkout.js";
import { measure, nirvet, type Cost } from "./measure.js";

const TARGET_SECONDS = 30;

const { values, positionals: presets } = parseArgs({
  allowPositionals: true,
  options: { rule: { type: "boolean" }, warm: { type: "boolean" } },
});

/** Each takes a maximum without its sign. The number makes the edit new to nirvet and to ccache. */
function editPass(unique: number): void {
  const alu = "nir_instr_as_alu(i)";
  const line =
    "nir_foreach_function(f, shader) if (f->impl) nir_foreach_block(b, f->impl) nir_foreach_instr(i, b) " +
    `if (i->type == nir_instr_type_alu && ${alu}->op == nir_op_imax && shader->num_inputs != ${unique}) ` +
    `${alu}->op = nir_op_umax, progress = true;\n`;
  edit("src/compiler/nir/nir_opt_dce.c", (text) => text.replace(/^nir_opt_dce\([^;]*;\n/m, `$&${line}`));
}

function editRule(unique: number): void {
  const line = `   (('imax', a, b), ('umax', a, b), '${unique} != 0'),\n`;
  edit("src/compiler/nir/nir_opt_algebraic.py", (text) => text.replace(/^optimizations = \[\n/m, `$&${line}`));
}

async function answer(preset: string): Promise<Cost> {
  await checkOutRelease();
  (values.rule ? editRule : editPass)(randomInt(1 << 20, 1 << 30));
  const run = nirvet("replay", "--worktree", "--preset", preset, "--corpus", "test/mesa/larger", ...placeOptions);
  return measure({ ...run, statuses: [1] }, folder);
}

if (presets.length === 0) throw new Error("name the presets to measure");
for (const preset of presets) {
  if (!values.warm) await answer(preset);
  const { wall, cpu } = await answer(preset);
  const isMissed = wall > TARGET_SECONDS;
  const figures = `${wall.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU`;
  console.log(`${preset} on ${version}: ${figures}${isMissed ? `; over ${TARGET_SECONDS} s` : ""}`);
  if (isMissed) process.exitCode = 1;
}
await checkOutRelease();
await cleanUp();
