import { expect, test } from "vitest";
import { check } from "../../src/check/check.js";
import { drawPair } from "../../src/explain/picture.js";
import { parseShader } from "../../src/nir/syntax/parse.js";
import { gradient } from "./fixture.js";

const atZero = { seed: 0, inputs: [] };
const draw = (before: string, after: string) => drawPair(parseShader(before), parseShader(after), atZero);
const pixel = (pictures, name, x, y) => [...pictures[name].subarray(4 * (y * pictures.size + x)).subarray(0, 4)];

test("varyings sweep the square, and only the pixels that differ are marked", () => {
  const pictures = draw(gradient(), gradient("32 %2 = fabs %1.x\n 32x4 %5 = vec4 %2, %1.y, %1.z, %1.w"));
  const last = pictures.size - 1;
  expect(pictures).toMatchObject({ output: "output color", across: ["input uv.x", "input uv.z"] });
  expect(pixel(pictures, "before", 0, last)).toEqual([0, expect.closeTo(250, -1), 0, 255]);
  expect(pixel(pictures, "after", 0, last)[0]).toBe(255);
  expect([0, last].map((x) => pixel(pictures, "difference", x, 0)[3])).toEqual([255, 0]);
  expect(pictures.differing).toBe(pictures.size ** 2 / 2);
});

test("a discarded pixel is transparent, and differs", () => {
  const pictures = draw(gradient(), gradient("1 %2 = flt %1.x, %1.y\n @terminate_if (%2)\n 32x4 %5 = mov %1"));
  const alphas = (name) => [pixel(pictures, name, 0, 9)[3], pixel(pictures, name, 9, 0)[3]];
  expect(["before", "after", "difference"].map(alphas).flat()).toEqual([255, 255, 0, 255, 255, 0]);
});

test("neither rounding, nor defining what was undefined, nor shading each sample is a difference", () => {
  const apart = gradient("32x4 %2 = fmul %1, %1\n 32x4 %5 = fadd %2, %1");
  expect(draw(apart, gradient("32x4 %5 = ffma %1, %1, %1")).differing).toBe(0);
  expect(draw(gradient("32x4 %5 = undefined"), gradient()).differing).toBe(0);
  const sampled = (flag) => parseShader(gradient().replace("\n", `\nsubgroup_size: 0\nuses_sample_shading: ${flag}\n`));
  const inputs = [
    ["samples per pixel", "0x4"],
    ["active lanes", "0x1"],
    ["coverage of pixel 0", "0xf"],
  ].map(([name, bits]) => ({ cell: `${name}[]+0`, bits }));
  expect(drawPair(sampled(false), sampled(true), { seed: 0, inputs }).differing).toBe(0);
});

test("the centre is the counterexample, however rare that is", async () => {
  const rare = "32 %2 = load_const (0x42f60000)\n 1 %3 = feq %1.x, %2\n 32x4 %5 = bcsel %3.xxxx, %1.yyyy, %1";
  const shaders = [gradient(), gradient(rare)].map((text) => parseShader(text));
  const pictures = drawPair(...shaders, (await check(...shaders, { solver: false })).counterexample);
  expect(pixel(pictures, "difference", pictures.size / 2, pictures.size / 2)[3]).toBe(255);
  expect(pictures.differing).toBeLessThanOrEqual(pictures.size);
});

test("what cannot be run is not drawn", () => {
  expect(draw(gradient(), gradient("32x4 %5 = ffrobnicate %1"))).toBeUndefined();
});
