/** Groups the shaders of a log into the pipelines that they were linked in. */
import type { LoggedShader } from "./follow.js";
import type { Dump } from "./log.js";
import type { ShaderPair } from "./pair.js";

/** A task shader hands on its payload and no varyings, so it is compared by itself. */
const STAGES = ["vertex", "tess_ctrl", "tess_eval", "geometry", "mesh", "fragment"];

export const hasVaryings = (stage: string): boolean => STAGES.includes(stage);

/** Vulkan's shaders are all marked so, and are linked nonetheless. */
export const isOfSeparableProgram = ({ name = "", text }: Dump): boolean =>
  /^GLSL\d+$/.test(name) && /^separate_shader: true/m.test(text);

const startOf = ({ since, last }: LoggedShader): number => since ?? last.line;
const stagesAreDistinct = (shaders: LoggedShader[]): boolean =>
  new Set(shaders.map(({ stage }) => stage)).size === shaders.length;

/** A compiler goes back and forth between the stages that it links. */
function interleaved(shaders: LoggedShader[]): LoggedShader[][] {
  const groups: LoggedShader[][] = [];
  let end = -1;
  for (const shader of shaders.toSorted((a, b) => startOf(a) - startOf(b))) {
    if (startOf(shader) > end) groups.push([]);
    groups[groups.length - 1].push(shader);
    end = Math.max(end, shader.last.line);
  }
  return groups;
}

function amongNamesakes(shaders: LoggedShader[], isNamed: boolean): LoggedShader[][] {
  const areLastDumps = shaders.every((shader) => startOf(shader) === shader.last.line);
  if ((isNamed || areLastDumps) && stagesAreDistinct(shaders)) return [shaders];
  // Nameless shaders that several threads compile at once cannot be told apart.
  if (!isNamed) return interleaved(shaders).filter(stagesAreDistinct);
  return interleaved(shaders).map((group) =>
    group.filter((shader) => group.find(({ stage }) => stage === shader.stage) === shader),
  );
}

/** Each in the order of its stages. The stages of a GL program share a name, and Vulkan's have none. */
export function pipelinesOf(shaders: LoggedShader[]): LoggedShader[][] {
  const byName = new Map<string | undefined, LoggedShader[]>();
  for (const shader of shaders) {
    const { stage, library, variantOf, last } = shader;
    if (!hasVaryings(stage) || library || variantOf) continue;
    if (!byName.has(last.name)) byName.set(last.name, []);
    byName.get(last.name)!.push(shader);
  }
  return [...byName]
    .flatMap(([name, namesakes]) => amongNamesakes(namesakes, name !== undefined))
    .map((stages) => stages.toSorted((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage)));
}

export interface PairedProgram {
  /** The last dumps of its stages, in order. */
  stages: [before: Dump, after: Dump][];
  /** Whether the pair is the last stage of a separable program. */
  isSeparable: boolean;
}

/** For each pair whose shaders were linked with the same others on both sides. A variant takes its stage's place. */
export function programsOf(pairs: ShaderPair[]): Map<ShaderPair, PairedProgram> {
  const whole = pairs.filter(({ before, after }) => before && after && !before.last.damage && !after.last.damage);
  const partners = new Map(whole.map(({ before, after }) => [before!, after!]));
  const newer = new Map(pipelinesOf(pairs.flatMap(({ after }) => after ?? [])).map((stages) => [stages[0], stages]));
  const byId = new Map<string, LoggedShader[]>();
  for (const stages of pipelinesOf(pairs.flatMap(({ before }) => before ?? []))) {
    const twins = newer.get(partners.get(stages[0])!);
    if (twins?.length === stages.length && stages.every((stage, i) => partners.get(stage) === twins[i]))
      for (const { id } of stages) byId.set(id, stages);
  }

  const programs = new Map<ShaderPair, PairedProgram>();
  for (const pair of whole) {
    const own = pair.before!;
    const members = byId.get((own.variantOf ?? own).id);
    if (!members) continue;
    const stages = members.map((member): [Dump, Dump] =>
      member.stage === own.stage ? [own.last, pair.after!.last] : [member.last, partners.get(member)!.last],
    );
    const isLast = members[members.length - 1].stage === own.stage;
    const isSeparable = isLast && stages[stages.length - 1].every(isOfSeparableProgram);
    if (stages.length > 1 || isSeparable) programs.set(pair, { stages, isSeparable });
  }
  return programs;
}
