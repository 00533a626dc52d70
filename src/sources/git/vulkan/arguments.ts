/** Command lines that make a pipeline. The numbers are Vulkan's. */
import type { PipelineStage } from "./pipelines.js";
import type { DescriptorKind, Slot } from "./spirv.js";

const DESCRIPTOR_TYPES: Record<DescriptorKind, number> = {
  sampler: 0,
  "combined image sampler": 1,
  "sampled image": 2,
  "storage image": 3,
  "uniform texel buffer": 4,
  "storage texel buffer": 5,
  "uniform buffer": 6,
  "storage buffer": 7,
  "input attachment": 10,
};

/** Four channels of 32 bits, so that the format hides nothing that the shader computes. */
const FORMATS: Record<Slot["type"], number> = { uint: 107, int: 108, float: 109 };
const TOPOLOGIES = { points: 0, lines: 1, triangles: 3, "lines adjacency": 6, "triangles adjacency": 8, patches: 10 };

/** For assets/vulkan-runner.c. */
export function runnerArguments(stages: PipelineStage[]): string[] {
  const bindings = new Map<string, [set: number, binding: number, type: number, count: number]>();
  for (const { set, binding, kind, count } of stages.flatMap(({ descriptors }) => descriptors)) {
    const [, , known = DESCRIPTOR_TYPES[kind], most = 0] = bindings.get(`${set} ${binding}`) ?? [];
    // HLSL declares a combined descriptor as an image and a sampler with one binding.
    const isSplit = known !== DESCRIPTOR_TYPES[kind] && [known, DESCRIPTOR_TYPES[kind]].every((type) => type <= 2);
    const type = isSplit ? DESCRIPTOR_TYPES["combined image sampler"] : known;
    bindings.set(`${set} ${binding}`, [set, binding, type, Math.max(most, count)]);
  }
  const slots = (word: string, list: Slot[]): (string | number)[] =>
    [...new Map(list.map(({ location, type }) => [location, FORMATS[type]]))].flatMap((slot) => [word, ...slot]);
  const primitive = stages.some(({ stage }) => stage === "tess-eval")
    ? "patches"
    : stages.find(({ stage }) => stage === "geometry")?.primitive;
  return [
    ...stages.flatMap(({ model, name, module }) => ["stage", 1 << model, name, module]),
    ...[...bindings.values()].flatMap((binding) => ["binding", ...binding]),
    ...stages.flatMap(({ attributes, colours }) => [...slots("attribute", attributes), ...slots("colour", colours)]),
    ...["topology", TOPOLOGIES[primitive ?? "triangles"]],
  ].map(String);
}

export function dxilArguments(stages: PipelineStage[]): string[] {
  return stages.flatMap(({ stage, name, module }) => ["-s", stage, "-e", name, module]);
}
