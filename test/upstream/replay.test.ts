import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  bisect,
  check,
  implsOf,
  loadModelledSeries,
  parseShader,
  replay,
  type Compiled,
  type Node,
} from "../../src/index.js";
import { statusOf } from "../../src/series/result.js";
import { compareSnapshots } from "../../src/series/snapshots.js";
import { UPSTREAM } from "./mutate.js";

const series = await loadModelledSeries(UPSTREAM);
const results = await replay(series, { solver: false });

const stepOf = (subject: string) => series.steps.findIndex(({ name }) => name.includes(subject)) + 1;
const resultsOf = (subject: string) => results.filter(({ step }) => step!.index === stepOf(subject));
const resultOf = (subject: string, id: string) => resultsOf(subject).find(({ shader }) => shader === id)!;
const compiled = async (revision: number, id: string) => (await series.revision(revision)).shaders.get(id) as Compiled;
const around = (subject: string, id: string) =>
  Promise.all([stepOf(subject) - 1, stepOf(subject)].map((revision) => compiled(revision, id)));

test("every commit does just what it declares", () => {
  expect(series.steps).toHaveLength(14);
  expect(results.filter(({ status }) => status !== "preserved" && status !== "as-declared")).toEqual([]);
});

test("every commit rewrites some shader", async () => {
  for (const [index, { name }] of series.steps.entries()) {
    const [before, after] = [await series.revision(index), await series.revision(index + 1)];
    const changed = [...after.shaders].filter(([id, it]) => it.text !== before.shaders.get(id).text);
    expect(changed.length, name).toBeGreaterThan(0);
  }
});

test("every revision matches its snapshot", async () => {
  const snapshots = await compareSnapshots([[series]], series.snapshotFolder!, { solver: false });
  expect(snapshots.length).toBeGreaterThan(100);
  expect(snapshots.filter(({ state }) => state !== "matches" && state !== "equivalent")).toEqual([]);
});

// This needs no migration and no earlier revision, so it also catches a mistake that those share with the last.
test("the last revision does what the corpus does, unless a commit declares otherwise", async () => {
  const meantToChange = series.steps.flatMap(({ declares }) => (declares?.kind === "changes" ? declares.shaders : []));
  const others: string[] = [];
  for (const [id, last] of (await series.revision(14)).shaders as Map<string, Compiled>) {
    // These dumps were taken before Mesa set uses_sample_shading, so their headers do not say how they run.
    if (meantToChange.includes(id) || id.endsWith("live-sample-id.frag")) continue;
    const source = parseShader(readFileSync(join(UPSTREAM, "shaders", `${id.replace(/^.*?\//, "")}.nir`), "utf8"));
    const { verdict, reason } = await check(source, last.shader(), { assume: last.assume, solver: false });
    if (statusOf(verdict) !== "preserved") others.push(`${id}: ${verdict}: ${reason}`);
  }
  expect(others).toEqual([]);
});

describe("the FMASK refactor", () => {
  const arrayImages = ["amd/multisample/image-array-blit.frag", "amd/multisample/image-array-load.comp"];

  test("changes array images and nothing else, which the checker finds with no declaration", async () => {
    const undeclared = { ...series, steps: series.steps.map((step) => ({ ...step, declares: undefined })) };
    const { results, evaluated } = await bisect(undeclared, { shader: ["amd/"], solver: false });
    expect(results).toMatchObject(
      arrayImages.map((shader) => ({ shader, verdict: "differs", step: { commit: "8282c5c7710f" } })),
    );
    expect(evaluated).toBeLessThanOrEqual(2 + Math.ceil(Math.log2(14)));
  });
});

test.each([
  ["fmask", "amd/multisample/image-array-load.comp", "differs"],
  ["lower_mem_access", "dxil/narrow-access/store-3x16.comp", "differs"],
  ["rotate", "intel/rotate/rotate8.comp", "invalid"],
  ["emulating scan", "dxil/scan/exclusive-xor-partial.comp", "differs"],
  ["static-indexing", "dxil/handles/branch-then-after.frag", "invalid"],
])("%s: against its source, %s was `%s` and is now right", (subject, id, verdict) => {
  const { declared } = resultOf(subject, id);
  expect(declared?.before?.verdict).toBe(verdict);
  expect(statusOf(declared!.after!.verdict)).toBe("preserved");
});

test("the handle fix is proved against the source, since the NIR before it has no meaning", () => {
  const result = resultOf("static-indexing", "dxil/handles/branch-then-after.frag");
  expect(result).toMatchObject({ verdict: "proved", status: "as-declared" });
  expect(result.reason).toMatch(/^before is not valid NIR: .*; against the source, /);
  expect(result).not.toHaveProperty("obstacle");
});

test("promoting coherent accesses is proved", () => {
  const changed = resultsOf("ACCESS_COHERENT").filter(({ verdict }) => verdict !== "identical");
  expect(changed.map(({ verdict }) => verdict)).toEqual(["proved", "proved", "proved"]);
});

test("a dead read of gl_SampleID makes a side effect happen once per sample", async () => {
  const id = "intel/sample-shading/dead-sample-id.frag";
  const [before, after] = await around("uses_sample_shading", id);
  expect(before.text + after.text).not.toContain("gl_SampleID");
  expect(resultOf("uses_sample_shading", id).verdict).toBe("differs");
  expect(resultOf("uses_sample_shading", "intel/sample-shading/dead-frag-coord.frag").verdict).toBe("identical");
});

test.each(["terminator", "two-breaks", "last-continue"])("both passes restructure loops/%s", async (name) => {
  const outline = (nodes: Node[]): unknown[] =>
    nodes.map((node) => {
      if (node.kind === "block") return node.instrs.filter(({ kind }) => kind === "alu" || kind === "jump").length;
      return node.kind === "if" ? [outline(node.then), outline(node.else)] : outline(node.body);
    });
  for (const revision of await around("nir_opt_if", `intel/loops/${name}.comp`)) {
    const [source, optimized] = [revision.source!(), revision.shader()].map((it) => outline(implsOf(it)[0].body));
    expect(optimized).not.toEqual(source);
  }
});

test("coherent scalars become atomics, and a vector's declaration stays coherent", async () => {
  const [, { text }] = await around("ACCESS_COHERENT", "dxil/coherent/vector.comp");
  expect(text.match(/atomic_op=\w+/g)).toEqual(["atomic_op=iadd", "atomic_op=xchg"]);
  expect(text.match(/^decl_var.* coherent .*/gm)).toEqual([expect.stringContaining("payload")]);
});

test("a dead uniform moves the other blocks only once the option does the lowering", async () => {
  const [before, after] = await around("uniforms to UBO", "d3d12/uniforms/dead-uniform.comp");
  expect([before, after].map((it) => it.shader().info.num_ubos)).toEqual(["1", "2"]);
});

test.each([
  ["global_invocation_id_zero_base", "global-id.comp"],
  ["remove workgroup_id_zero_base", "workgroup-id.comp"],
])("%s looks like a change without its migration", async (subject, shader) => {
  const unmigrated = { ...series, steps: series.steps.map((step) => ({ ...step, migrate: undefined })) };
  const options = { shader: [`opencl-early/compute-ids/${shader}`], step: [subject], solver: false };
  expect(await replay(unmigrated, options)).toMatchObject([{ verdict: "differs" }]);
});

test("discard becomes demote or terminate by the target's option", async () => {
  expect((await compiled(14, "intel/discard/derivative.frag")).text).toContain("@demote_if");
  expect((await compiled(14, "panfrost/discard/derivative.frag")).text).toContain("@terminate_if");
});
