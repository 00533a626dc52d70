import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { choosePreset } from "../../src/sources/git/choose-preset.js";
import { declaredOptions, mesonArguments, presetBuild } from "../../src/sources/git/meson.js";
import { claiming, runnerFor } from "../../src/sources/git/piglit.js";
import { presetOf } from "../../src/sources/git/presets.js";
import { json, nirvet, scratch } from "../cli/nir.js";
import { brief, plus0, prints, times3 } from "./repo.js";
import { NEW_OPTIONS, OLD_OPTIONS, standInMesa } from "./stand-in-mesa.js";

test.each([
  [{}, OLD_OPTIONS, "gallium-drivers=swrast llvm=disabled glvnd=true"],
  [{}, NEW_OPTIONS, "gallium-drivers=softpipe llvm=disabled glvnd=enabled"],
  [{ preset: "radeonsi" }, OLD_OPTIONS, "gallium-drivers=radeonsi llvm=enabled glvnd=true"],
  [{ preset: "radeonsi" }, NEW_OPTIONS, "gallium-drivers=radeonsi llvm=disabled glvnd=enabled amd-use-llvm=false"],
  [
    { meson: { glvnd: "disabled", c_args: "-O1" } },
    OLD_OPTIONS,
    "gallium-drivers=swrast llvm=disabled glvnd=false c_args=-O1",
  ],
])("the options of %j are spelt as the commit has them", async (settings, options, expected) => {
  const spelt = mesonArguments((await presetOf(settings))!, declaredOptions(options))
    .join(" ")
    .replaceAll("-D", "");
  expect(spelt).toBe(`buildtype=plain b_ndebug=false libdir=lib wrap_mode=nofallback ${expected}`);
});

test("the order of options does not make a build folder stale", () => {
  const stampOf = (options) => presetBuild(options, 1).match(/^if test .*/m)![0];
  expect(stampOf(["-Da=1", "-Db=2"])).toBe(stampOf(["-Db=2", "-Da=1"]));
  expect(stampOf(["-Da=1", "-Db=2"])).not.toBe(stampOf(["-Da=2", "-Db=2"]));
});

test("a range is configured again where its options change, and only there", async () => {
  const mesa = standInMesa();
  mesa.change("break", times3);
  mesa.commit("rename options", { "meson_options.txt": null, "meson.options": NEW_OPTIONS });
  const { results } = await mesa.run("replay", "base..");
  expect(results.map(brief)).toEqual(["1 a.shader_test differs", "2 a.shader_test identical"]);
  expect(mesa.calls("meson setup").map((call) => /drivers=(\w+)/.exec(call)![1])).toEqual(["swrast", "softpipe"]);
  expect(mesa.notices()).toContain("using the preset softpipe: no changed file belongs to");
});

test.each([
  [["src/compiler/nir/nir.c"], undefined, "softpipe", /no changed file/],
  [["src/compiler/nir/nir.c", "src/intel/compiler/brw.c"], undefined, "iris", /1 of 2 .* src\/intel\/compiler/],
  [["src/amd/common/a.c"], undefined, "radv", /src\/amd/],
  [["src/amd/common/a.c", "src/gallium/drivers/radeonsi/b.c"], undefined, "radeonsi", /2 of 2/],
  [["src/amd/common/a.c"], "a.shader_test", "radeonsi", /radv takes no file of the corpus/],
  [["src/compiler/nir/nir.c"], "a.comp", "radv", /softpipe takes no file/],
  [["src/microsoft/compiler-notes/a.c"], undefined, "softpipe", /no changed file/],
])("changes to %j, with the corpus %s, choose %s", async (touched, file, preset, why) => {
  const corpus = file && scratch({ [file]: "" })(".");
  const choice = await choosePreset({ has: async () => true } as never, {} as never, touched, { corpus });
  expect(choice).toEqual({ preset, why: expect.stringMatching(why) });
});

test("a series.yaml adds a preset, whose chip reaches Fossilize with the driver's environment", async () => {
  const mesa = standInMesa();
  const onChip = `test "$FD_GPU_ID $LD_PRELOAD" = "740 libfreedreno_noop_drm_shim.so" || exit 3\n`;
  mesa.commit("tu: break", { "passes/a": onChip + prints(times3), "src/freedreno/vulkan/tu.c": "" });
  const chips = { variable: "FD_GPU_ID", values: { a630: 630, a740: 740 } };
  const turnip = { runner: "vulkan", paths: ["src/freedreno"], shim: "freedreno", chips };
  const git = { repo: mesa.folder, range: "base..", corpus: mesa.tool("foz"), presets: { turnip }, chip: "a740" };
  writeFileSync(mesa.at("series.yaml"), `format: 1\ngit: ${JSON.stringify(git)}\n`);
  const { results } = await json("replay", mesa.at("series.yaml"), ...mesa.general);
  expect(results.map(brief)).toEqual(["1 a.foz differs"]);
  expect(mesa.notices()).toContain("using the preset turnip");
  expect(mesa.calls("fossilize-replay")[0]).toBe(`fossilize-replay --num-threads 1 ${mesa.tool("foz/a.foz")}`);
});

test("a test that the driver skips is tried again with the version raised", async () => {
  const mesa = standInMesa();
  const skips = `test "$MESA_GLSL_VERSION_OVERRIDE" || { echo 'PIGLIT: {"result": "skip" }'; exit; }\n`;
  mesa.commit("skip", { "passes/a": skips + prints(plus0) });
  expect((await mesa.run("replay", "base..")).results.map(brief)).toEqual(["1 a.shader_test identical"]);

  const compute =
    "[require]\nGLSL >= 4.30\nGL_ARB_gpu_shader5\n!GL_ARB_foo\nGL_MAX_X >= 2\n[compute shader]\nGL_ARB_no\n";
  expect(claiming(compute).MESA_EXTENSION_OVERRIDE).toBe("+GL_ARB_gpu_shader5 +GL_ARB_compute_shader");
  const runners = [compute, "[require]\nGL ES >= 2.0", "[require]\nGLSL ES >= 3.10\n"].map(runnerFor);
  expect(runners).toEqual(["shader_runner", "shader_runner_gles2", "shader_runner_gles3"]);
});

test("mistakes in choosing are named before anything is built", async () => {
  const mesa = standInMesa();
  mesa.commit("drop the shim", { "src/amd/drm-shim/amdgpu_noop_drm_shim.c": null });
  const complaint = async (...args) => (await nirvet(["replay", "base..", ...mesa.flags, ...args])).stderr;
  expect(await complaint("--preset", "irsi")).toContain('did you mean "iris"');
  expect(await complaint("--preset", "iris", "--chip", "navi21")).toContain("iris has the chips tgl");
  expect(await complaint("--meson", "glvdn=false")).toContain('unknown meson option "glvdn"; did you mean "glvnd"');
  expect(await complaint("--preset", "radeonsi")).toContain("radeonsi cannot run without a GPU");
  writeFileSync(mesa.at("mine.yaml"), "format: 1\nrunner: gl\nshin: intel\n");
  expect(await complaint("--preset", mesa.at("mine.yaml"))).toMatch(/mine.yaml:3: .*did you mean "shim"/);
  expect(mesa.calls("meson setup")).toEqual([]);
});

test("doctor configures the commit, and names the package that meson misses", async () => {
  const mesa = standInMesa();
  const complaint = 'meson.build:9:1: ERROR: Dependency "libclc" not found, tried pkgconfig';
  mesa.commit("need more", { complaint, "meson.build": "meson_version : '>= 1.4.0'" });
  mesa.commit("need less", { "meson.build": "meson_version : '>= 1.1.0'" });
  const doctor = (...args) => nirvet(["doctor", ...mesa.flags, ...args]);
  expect(await doctor("base")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Everything is there/) });
  const series = scratch({
    "s.yaml": "format: 1\ngit: { range: base.., preset: mine, presets: { mine: { runner: gl } } }",
  });
  expect((await doctor(series("s.yaml"))).stdout).toMatch(/missing +mine at .*libclc/);
  expect((await doctor("HEAD~1")).stdout).toMatch(/missing +meson 1.4 or later .*1.3.2 is too old/);
  expect(await doctor()).toMatchObject({ status: 125, stdout: expect.stringMatching(/apt install .*libclc-15-dev/) });
});
