import { withoutArrays } from "../../ir/glsl-type.js";
import { intrinsicOp } from "../../ir/intrinsics/index.js";
import { blocksOf } from "../../ir/traverse.js";
import type { Deref, Instr, Intrinsic, Shader, Type, Variable } from "../../ir/types.js";

/** What must be known of both shaders of a pair before either is lowered, so that they name things alike. */
export interface Survey {
  shader: Shader;
  /** The names of its intrinsics and texture operations. */
  operations: Set<string>;
  /** The variables that it takes the address of. */
  used: Set<string>;
  /** The members that its derefs reveal, by struct. */
  members: Map<string, Map<string, Type>>;
  /** Which of `shader_in`, `shader_out`, `uniform`, `texture` and `image` it reaches by number, not by variable. */
  numbered: Set<string>;
  /** Whether UBO 0 holds the loose uniforms, the other blocks having moved up by one. */
  hasDefaultBlock: boolean;
  /** Mesa 22.3 prints so little of the header that a missing flag says nothing. */
  terseHeader: boolean;
  writesSampleMask: boolean;
  /** Whether it writes `gl_FragColor`, which goes to every colour buffer. */
  broadcastsColour: boolean;
  has16BitValues: boolean;
  has64BitInputs: boolean;
  /** Which of `coherent`, `volatile` and `non-uniform` its accesses ask for. */
  guarantees: Set<string>;
  /** The most components that one lowered access to a varying has; 0 without any. */
  varyingWidth: number;
  constants: { bits: number; value: bigint }[];
}

const surveys = new WeakMap<Shader, Survey>();

/** Surveys are remembered, so a shader must not be changed once it has been checked or run. */
export function survey(shader: Shader): Survey {
  let found = surveys.get(shader);
  if (!found) surveys.set(shader, (found = takeSurvey(shader)));
  return found;
}

export const DEFAULT_BLOCK = "uniform_0";

function takeSurvey(shader: Shader): Survey {
  const terseHeader = !Object.keys(shader.info).some((key) => /subgroup_size|uses_sample_shading|first_ubo/.test(key));
  const found: Survey = {
    shader,
    operations: new Set(),
    used: new Set(),
    members: new Map(),
    numbered: new Set(),
    hasDefaultBlock:
      shader.info.first_ubo_is_default_ubo === "true" ||
      (terseHeader && shader.variables.some(({ mode, name }) => mode === "ubo" && name === DEFAULT_BLOCK)),
    terseHeader,
    writesSampleMask: false,
    broadcastsColour: false,
    has16BitValues: false,
    has64BitInputs: false,
    guarantees: new Set(),
    varyingWidth: 0,
    constants: [],
  };
  for (const { impl } of shader.functions) {
    const derefs = new Map<number, Deref>();
    for (const block of blocksOf(impl?.body ?? [])) for (const instr of block.instrs) note(found, instr, derefs);
  }
  const uses = (location: string): boolean =>
    shader.variables.some((v) => v.location === location && found.used.has(v.name));
  found.writesSampleMask ||= uses("FRAG_RESULT_SAMPLE_MASK");
  found.broadcastsColour ||= !found.numbered.has("shader_out") && uses("FRAG_RESULT_COLOR");
  return found;
}

function note(found: Survey, instr: Instr, derefs: Map<number, Deref>): void {
  if (instr.kind === "alu") {
    found.has16BitValues ||= instr.def.bits === 16;
  } else if (instr.kind === "const") {
    for (const value of instr.values) found.constants.push({ bits: instr.def.bits, value });
  } else if (instr.kind === "intrinsic") {
    noteIntrinsic(found, instr);
  } else if (instr.kind === "tex") {
    found.operations.add(instr.op);
    if (instr.flags.some((flag) => flag.includes("non-uniform"))) found.guarantees.add("non-uniform");
    if (!instr.srcs.some(({ role }) => /^texture_(deref|handle)/.test(role))) found.numbered.add("texture");
  } else if (instr.kind === "deref") {
    derefs.set(instr.def.id, instr);
    if (instr.step.kind === "var") found.used.add(instr.step.name);
    if (instr.step.kind !== "struct") return;
    const parent = derefs.get(instr.step.parent)?.type;
    if (parent?.kind !== "struct") return;
    if (!found.members.has(parent.name)) found.members.set(parent.name, new Map());
    found.members.get(parent.name)?.set(instr.step.field, instr.type);
  }
}

function noteIntrinsic(found: Survey, { name, indices, def }: Intrinsic): void {
  if (indices.io?.includes("VARYING_SLOT"))
    found.varyingWidth = Math.max(found.varyingWidth, def?.components ?? indices.wrmask?.length ?? 1);
  found.operations.add(name);
  found.has16BitValues ||= def?.bits === 16;
  found.has64BitInputs ||= name === "load_input" && (def?.bits === 64 || indices.io?.includes("high_dvec2"));
  for (const word of indices.access?.match(/coherent|volatile|non-uniform/g) ?? []) found.guarantees.add(word);
  const op = intrinsicOp(name);
  if (op?.action === "input") found.numbered.add("shader_in");
  if (op?.action === "store_output" || op?.action === "load_output") found.numbered.add("shader_out");
  if (op?.action === "image" && op.roles[0] === "index") found.numbered.add("image");
  if (op?.subject === "uniform" && op.action === "load") found.numbered.add("uniform");
  if (op?.subject === "ubo" && found.hasDefaultBlock) found.numbered.add("uniform");
  if (indices.io?.includes("FRAG_RESULT_SAMPLE_MASK")) found.writesSampleMask = true;
  if (indices.io?.includes("FRAG_RESULT_COLOR")) found.broadcastsColour = true;
}

/** A name without the suffix that Mesa adds to tell equal names apart, which changes from dump to dump. */
export function baseName(name: string): string {
  return name.replace(/[@#]\d+$/, "");
}

/** The one variable of `shader` that has the same name and mode, if exactly one has. */
export function namesake(shader: Shader, variable: Variable): Variable | undefined {
  const name = baseName(variable.name);
  const found = shader.variables.filter(
    (other) => other.mode === variable.mode && other.name.startsWith(name) && baseName(other.name) === name,
  );
  return found.length === 1 ? found[0] : undefined;
}

export function opaqueName(type: Type): string | undefined {
  const element = withoutArrays(type);
  return element.kind === "opaque" ? element.name : undefined;
}
