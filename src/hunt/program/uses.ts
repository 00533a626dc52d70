import type { Feature } from "./features.js";
import { OPERATORS } from "./operators.js";
import type { Program, Stage } from "./tree.js";
import { SCALARS, typesWithin, type Struct, type Type } from "./types.js";
import { codeOf, expressionsIn } from "./walk.js";

/** What a stage's text must declare. */
export interface Uses {
  features: Set<Feature>;
  /** Each after those inside it. */
  structs: Struct[];
  names: Set<string>;
}

/** A program is never changed once it is made. */
const known = new WeakMap<Program, Uses[]>();

function usesOfStage(program: Program, stage: Stage): Uses {
  const buffer = stage === program.stages.at(-1) ? program.buffer : [];
  const features = new Set<Feature>(stage.kind === "compute" || stage.kind === "geometry" ? [stage.kind] : []);
  if (buffer.length > 0) features.add("buffers");
  const [names, types] = [new Set<string>(), new Set<Type>()];
  for (const it of [
    ...buffer,
    ...stage.routines.flatMap(({ parameters }) => parameters),
    ...expressionsIn(codeOf({ stages: [stage] })),
  ]) {
    const feature = it.kind === "operation" && OPERATORS[it.operator].feature;
    if (feature) features.add(feature);
    if (it.kind === "variable") names.add(it.name);
    types.add(it.type);
  }
  const all = [...types, ...stage.routines.map(({ returns }) => returns)].flatMap(typesWithin);
  for (const type of all) {
    const feature = type.kind === "vector" && SCALARS[type.scalar].feature;
    if (feature) features.add(feature);
  }
  return { features, names, structs: [...new Set(all.filter((type) => type.kind === "struct"))] };
}

/** For each stage. */
export function usesOf(program: Program): Uses[] {
  if (!known.has(program))
    known.set(
      program,
      program.stages.map((stage) => usesOfStage(program, stage)),
    );
  return known.get(program)!;
}

export const featuresOf = (program: Program): Set<Feature> =>
  new Set(usesOf(program).flatMap(({ features }) => [...features]));
