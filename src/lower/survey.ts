import { withoutArrays } from "../nir/tree/glsl-type.js";
import { intrinsicOp } from "../nir/spec/intrinsics/index.js";
import { recently } from "../nir/tree/recent.js";
import { blocksOf } from "../nir/tree/traverse.js";
import type { Const, Deref, Instr, Intrinsic, Shader, Type, Variable } from "../nir/tree/types.js";
import { FORMATS } from "../core/primitives/float-format.js";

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
  /** How many of its accesses are volatile. */
  volatiles: number;
  writesMultisampled: boolean;
  /** The most components that one lowered access to a varying has; 0 without any. */
  varyingWidth: number;
  constants: Const[];
  /** These are made when first needed. */
  floats: Map<number, FloatConstant[]> | undefined;
  /** By mode and `baseName`. Null where several share a name. */
  namesakes: Map<string, Variable | null> | undefined;
  placed: Set<Variable> | undefined;
}

export interface FloatConstant {
  bits: bigint;
  value: number;
}

/** Surveys are remembered, so a shader must not be changed once it has been checked or run. */
export const survey = recently(takeSurvey);

export const DEFAULT_BLOCK = "uniform_0";

function isTerse({ info }: Shader): boolean {
  for (const key in info) if (/subgroup_size|uses_sample_shading|first_ubo/.test(key)) return false;
  return true;
}

function takeSurvey(shader: Shader): Survey {
  const terseHeader = isTerse(shader);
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
    volatiles: 0,
    writesMultisampled: false,
    varyingWidth: 0,
    constants: [],
    floats: undefined,
    namesakes: undefined,
    placed: undefined,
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
    found.constants.push(instr);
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
  const { access = "none" } = indices;
  if (access !== "none")
    for (const word of access.match(/coherent|volatile|non-uniform/g) ?? []) found.guarantees.add(word);
  if (access.includes("volatile")) found.volatiles++;
  if (indices.image_dim?.includes("MSAA") && /_(store|atomic)/.test(name)) found.writesMultisampled = true;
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
  const last = name.charCodeAt(name.length - 1);
  return last >= 48 && last <= 57 ? name.replace(/[@#]\d+$/, "") : name;
}

const nameWithMode = ({ mode, name }: Variable): string => `${mode} ${baseName(name)}`;

/** Up to so many variables, a search costs less than an index. */
const FEW_VARIABLES = 32;

/** The one variable of a shader that has the same name and mode, if exactly one has. */
export function namesake(side: Survey, variable: Variable): Variable | undefined {
  const { variables } = side.shader;
  if (variables.length > FEW_VARIABLES) {
    side.namesakes ??= variables.reduce(
      (all, each) => all.set(nameWithMode(each), all.has(nameWithMode(each)) ? null : each),
      new Map<string, Variable | null>(),
    );
    return side.namesakes.get(nameWithMode(variable)) ?? undefined;
  }
  const name = baseName(variable.name);
  let found: Variable | undefined;
  for (const each of variables) {
    if (each.mode !== variable.mode || !each.name.startsWith(name) || baseName(each.name) !== name) continue;
    if (found) return undefined;
    found = each;
  }
  return found;
}

/** The distinct constants of a width, but for those that read as denormals, which are integers. */
export function floatConstants(side: Survey, width: number): FloatConstant[] {
  let floats = (side.floats ??= new Map()).get(width);
  if (!floats) {
    const { decode, smallestNormal } = FORMATS[width];
    const distinct = new Set<bigint>();
    for (const { def, values } of side.constants) if (def.bits === width) for (const bits of values) distinct.add(bits);
    floats = [...distinct]
      .map((bits) => ({ bits, value: decode(width === 64 ? bits : Number(bits)) }))
      .filter(({ value }) => value === 0 || Math.abs(value) >= smallestNormal);
    side.floats.set(width, floats);
  }
  return floats;
}

export function opaqueName(type: Type): string | undefined {
  const element = withoutArrays(type);
  return element.kind === "opaque" ? element.name : undefined;
}
