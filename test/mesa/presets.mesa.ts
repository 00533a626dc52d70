// MESA_SOURCE=/path/to/mesa-26.1.6 npm run test:mesa -- presets -t dxil
import { existsSync } from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { checkOutRelease, cleanUp, commit, edit, git, nirvet, repo } from "./checkout.js";

/** For each preset, where its driver's optimisation loop is, or was. */
const LOOPS = {
  dxil: ["src/microsoft/spirv_to_dxil/dxil_spirv_nir.c"],
  radv: ["src/amd/vulkan/radv_shader.c"],
  radeonsi: ["src/gallium/drivers/radeonsi/si_shader_nir.c"],
  iris: ["src/intel/compiler/brw/brw_nir.c", "src/intel/compiler/brw_nir.c"],
  panfrost: ["bifrost/bifrost_nir.c", "bifrost/bifrost_compile.c", "bifrost_compile.c"].map(
    (it) => `src/panfrost/compiler/${it}`,
  ),
  softpipe: ["src/gallium/auxiliary/nir/nir_to_tgsi.c"],
};

/** Wrong only where one operand is negative, so the shader's own probe still passes. */
const PASS = `
#include "compiler/nir/nir_builder.h"

static bool
unsign_max_instr(nir_builder *b, nir_instr *instr, void *data)
{
   nir_alu_instr *alu = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr) : NULL;
   if (!alu || alu->op != nir_op_imax)
      return false;
   if (data)
      return false;
   alu->op = nir_op_umax;
   return true;
}

static bool
unsign_max(nir_shader *shader)
{
   return nir_shader_instructions_pass(shader, unsign_max_instr, nir_metadata_none, NULL);
}
`;

/** Runs the pass after each use of the one that removes dead code. */
const plant = (text: string) =>
  PASS +
  text.replace(
    /^ +[A-Z_]+\(.*\bnir_opt_dce\);\n(?! *else)/gm,
    (line) => line + line.replace("nir_opt_dce", "unsign_max"),
  );

const note = (words: string) => (text: string) => `${text}\n.. ${words}\n`;

afterAll(cleanUp);

describe.each(Object.entries(LOOPS))("%s", (preset, places) => {
  const corpus = ["--corpus", "test/mesa/larger"];
  let file, planted;

  beforeAll(async () => {
    await checkOutRelease();
    file = places.find((place) => existsSync(path.join(repo, place)));
    await commit("docs: add a note", "docs/index.rst", note("A note."));
    planted = await commit(`${preset}: take the maximum without its sign`, file, plant);
    await commit("docs: add another note", "docs/index.rst", note("Another."));
  });

  afterEach(() => git("checkout", "--", file));

  test("one command bisects a planted commit to its pass and input", async () => {
    const { status, results, progress } = await nirvet("bisect", "release..HEAD", ...corpus);
    expect(progress).toContain(`using the preset ${preset}`);
    // A driver may copy a shader under a new name, and the copy's first dump is wrong already.
    expect([...new Set(results.flatMap(({ pass }) => pass.name ?? []))]).toEqual(["unsign_max"]);
    for (const result of results) {
      expect(result).toMatchObject({ verdict: "differs", step: { commit: planted } });
      expect(result.counterexample.inputs.length).toBeGreaterThan(0);
    }
    expect(status).toBe(1);
  });

  test("an uncommitted edit to a line that never runs is not exercised", async () => {
    edit(file, (text) => text.replace("if (data)\n      return false;", `if (data)\n      return ${Date.now()} > 0;`));
    const spared = await nirvet("replay", "--worktree", "--last-dumps", ...corpus);
    expect(spared).toMatchObject({ status: 0, exercise: [{ state: "not-exercised", lastDumpsOnly: true }] });

    const { status, exercise, builds } = await nirvet("replay", "--worktree", ...corpus);
    expect(exercise).toMatchObject([
      { state: "not-exercised", files: [{ file, ran: [], missed: [expect.any(Number)] }] },
    ]);
    expect(status).toBe(0);
    // The driver's own last dumps were enough for the first run, so it left no pass log for this one.
    expect(builds).toBe(1);
  });

  test("an uncommitted edit to a line that runs gets its answer", async () => {
    edit(file, (text) => text.replace("alu->op = nir_op_umax;", "alu->op = nir_op_imin;"));
    const { status, exercise, builds } = await nirvet("replay", "--worktree", ...corpus);
    expect(exercise).toMatchObject([{ state: "exercised", files: [{ file, ran: [expect.any(Number)] }] }]);
    expect(status).toBe(1);
    expect(builds).toBeLessThanOrEqual(1);
  });

  test.runIf(["dxil", "radv"].includes(preset))("the bundled pipelines all compile", async () => {
    const { results, failingAtBase } = await nirvet("check", "HEAD", "HEAD", "--preset", preset);
    expect(failingAtBase).toBeUndefined();
    const files = new Set(results.map(({ shader }) => shader.split("/")[0]));
    expect([...files]).toEqual(["bits.frag", "lit", "prefix-sum.comp"]);
  });
});
