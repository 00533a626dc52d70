// Each .nir file in drivers/ holds two dumps from Mesa 26.1.6, printed before and after one of the driver's passes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, replay, type Compiled } from "../../src/index.js";
import { splitLog } from "../../src/nir/logs/log.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { upstreamOn } from "./mutate.js";

// `was` is the verdict, against the first dump, on what the modelled compiler made of it before a fix.
const CASES = [
  { commit: "multisample compression", id: "intel/mcs.comp", makes: "txf_ms_mcs" },
  { commit: "fmask", id: "amd/fmask.comp", makes: "fragment_mask_load_amd", was: "differs" },
  { commit: "Devendor", id: "panfrost/sample-mask.frag", makes: "@load_sample_mask" },
  { commit: "lower_mem_access", id: "dxil/narrow.comp", makes: "atomic_op=iand", was: "differs" },
  { commit: "ACCESS_COHERENT", id: "dxil/coherent.comp", makes: "atomic_op=xchg" },
  { commit: "emulating scan", id: "dxil/scan.comp", makes: "@read_invocation", was: "differs" },
  { commit: "static-indexing", id: "dxil/handles.comp", makes: "txf", was: "invalid" },
];

const PASSES = /^(proved|tested)$/;
// The driver's scan also picks among the ballot's words for lanes 64 and up, which no test runs.
const SCAN_AGREES = /^(tested|not-reached)$/;

describe.each(CASES)("$commit, on $id", ({ commit, id, makes, was }) => {
  const file = join(import.meta.dirname, "drivers", `${id.split("/")[1]}.nir`);
  const dumps = splitLog(readFileSync(file, "utf8"), file);
  const [given, lowered] = dumps.map((dump) => parseShader(dump.text, dump));
  const agrees = id === "dxil/scan.comp" ? SCAN_AGREES : PASSES;
  const verdictOf = async (before, after) => {
    const { verdict, obstacle } = await check(before, after, { solver: false });
    return obstacle ?? verdict;
  };

  test("the driver's own pass preserves the shader", async () => {
    expect(await verdictOf(given, lowered)).toMatch(agrees);
  });

  test("the commit does what it declares, and the driver then agrees with it", async () => {
    const series = await upstreamOn(id, dumps[0].text, was && commit);
    const [{ status, step, declared }] = await replay(series, { shader: [id], step: [commit], solver: false });
    expect([status, declared?.before?.verdict]).toEqual([was ? "as-declared" : "preserved", was]);

    const outputOf = async (index) => (await series.revision(index)).shaders.get(id) as Compiled;
    const [before, after] = [await outputOf(step!.index - 1), await outputOf(step!.index)];
    expect(after.text).not.toBe(before.text);
    expect(after.text).toContain(makes);
    expect(await verdictOf(after.shader(), lowered)).toMatch(agrees);
  });
});
