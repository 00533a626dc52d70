import { expect, test } from "vitest";
import { dxilArguments, runnerArguments } from "../../src/sources/git/vulkan/arguments.js";
import { pipelinesOf } from "../../src/sources/git/vulkan/pipelines.js";
import { reflect } from "../../src/sources/git/vulkan/spirv.js";

const MAIN = [0x6e69616d, 0];

/** Each instruction is its opcode and its operands. */
function spirv(...instructions: number[][]) {
  const words = instructions.flatMap(([op, ...operands]) => [((operands.length + 1) << 16) | op, ...operands]);
  return Buffer.from(Uint32Array.from([0x07230203, 0x10000, 0, 99, 0, ...words]).buffer);
}

const variable = (id, type, storage) => [
  [32, id + 50, storage, type],
  [59, id + 50, id, storage],
];
const bound = (id, type, storage, binding) => [...variable(id, type, storage), [71, id, 34, 1], [71, id, 33, binding]];
const located = (id, type, storage, location) => [...variable(id, type, storage), [71, id, 30, location]];

// %1 float, %2 vec4, %3 mat2x4, %4 uint, %5 the constant 3, %6 texture2D, %7 sampler, %8 a struct, %9 three of those.
const TYPES = [
  ...[
    [22, 1, 32],
    [23, 2, 1, 4],
    [24, 3, 2, 2],
    [21, 4, 32, 0],
    [43, 4, 5, 3],
  ],
  ...[
    [25, 6, 1, 1, 0, 0, 0, 1, 0],
    [26, 7],
    [30, 8, 1],
    [28, 9, 8, 5],
  ],
];

test("a pipeline gets the layout, attributes and colours that its modules declare", () => {
  const vertex = spirv(
    [15, 0, 40, ...MAIN, 20],
    ...TYPES,
    ...located(20, 3, 1, 2),
    ...located(21, 2, 1, 7),
    ...bound(22, 9, 12, 0),
  );
  const fragment = spirv(
    [15, 4, 40, ...MAIN, 20],
    ...TYPES,
    ...located(20, 4, 3, 1),
    ...bound(21, 6, 0, 4),
    ...bound(22, 7, 0, 4),
  );
  const stages = Object.entries({ vertex, fragment }).map(([module, bytes]) => ({
    ...reflect(bytes, module)[0],
    module,
  }));
  expect(runnerArguments(stages).join(" ")).toBe(
    "stage 1 main vertex stage 16 main fragment binding 1 0 7 3 binding 1 4 1 1 " +
      "attribute 2 109 attribute 3 109 colour 1 107 topology 3",
  );
  expect(dxilArguments(stages).join(" ")).toBe("-s vertex -e main vertex -s fragment -e main fragment");
});

test.each([
  [Buffer.from("#version 450\nvoid main(){}\n\n"), /not a little-endian SPIR-V/],
  [spirv([15, 5, 40, ...MAIN]).subarray(0, -4), /damaged at word 5/],
  [spirv(...TYPES), /no entry point/],
  [spirv([15, 5313, 40, ...MAIN]), /Fossilize archive/],
  [spirv([15, 5, 40, ...MAIN], [29, 1, 1], ...bound(20, 1, 0, 0)), /holds itself/],
  [spirv([15, 5, 40, ...MAIN], ...bound(20, 1, 0, 0)), /does not define the type %1/],
])("a module that cannot be used says why: %#", (bytes, why) => {
  expect(() => reflect(bytes, "a.spv")).toThrow(why);
});

test("stages of one name are one pipeline", () => {
  const names = ["a.comp", "a.frag", "a.frag.spv", "a.spv", "a.vert", "a.vert.spv", "b/a.frag"];
  const pipelines = pipelinesOf(names.map((name) => ({ name, path: name, digest: name })));
  expect(pipelines.map(({ name, parts }) => [name, parts?.join()])).toEqual([
    ["a.comp", undefined],
    ["a", "a.frag,a.vert"],
    ["a.*.spv", "a.frag.spv,a.vert.spv"],
    ["a.spv", undefined],
    ["b/a.frag", undefined],
  ]);
});
