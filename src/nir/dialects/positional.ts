/** Up to 2021, an intrinsic listed its indices as bare numbers, and then named each in a comment. */
import { withoutArrays } from "../tree/glsl-type.js";
import { blocksOf, defOf } from "../tree/traverse.js";
import type { Instr, Intrinsic, Shader, Tex, Type, Variable } from "../tree/types.js";

export const tooOld = (why: string): string => `this NIR is too old to read: ${why}. Print it with Mesa 22.3 or later`;

const NUMBERS = /^-?\d+(?:,\s*-?\d+)*$/;
const NAMED_INDEX = /\/\*\s*([a-z][\w-]*)=(.{0,200}?)\s*\*\//g;
const RENAMED_INDICES = new Map([["mem_scope", "memory_scope"]]);

export function isPositional(indices: string): boolean {
  return NUMBERS.test(indices);
}

/** The list as it would be printed today, or undefined if the comments do not name every number. */
export function namedIndices(intrinsic: string, numbers: string, comments: string): string | undefined {
  const items = Array.from(comments.matchAll(NAMED_INDEX), ([, key, value]) => {
    if (key === "location") return `io location=${value.replace(/(?<!slots|\b[xyzw])=1\b/g, "")}`;
    if (key === "type") return `${intrinsic.startsWith("store_") ? "src" : "dest"}_type=${value}`;
    return `${RENAMED_INDICES.get(key) ?? key.replaceAll("-", "_")}=${value}`;
  });
  return items.length === numbers.split(",").length ? items.join(", ") : undefined;
}

/** Texture operations of that time look like ALU operations: no result type precedes them. */
export const UNTYPED_TEX = /^(?:tex|tx[bldfs]|txf_ms|tg4|lod|query_levels|texture_samples)$/;

const RENAMED_OPERATIONS = new Map([
  ["fmov", "mov"],
  ["imov", "mov"],
  ["fne", "fneu"],
  ["fne32", "fneu32"],
  ["load_work_group_id", "load_workgroup_id"],
  ["load_num_work_groups", "load_num_workgroups"],
  ["load_local_group_size", "load_workgroup_size"],
]);
const IO = /^(?:load|store)_(?:per_vertex_|interpolated_)?(in|out)put(?:_vertex)?$/;

type Refuse = (problem: string, line?: number) => never;

/** Supplies, in place, what instructions state today and then left to the declarations. */
export function completeFromDeclarations(shader: Shader, refuse: Refuse): void {
  for (const { impl } of shader.functions) {
    const instrs = blocksOf(impl?.body ?? []).flatMap((block) => block.instrs);
    const definitions = new Map(instrs.map((instr) => [defOf(instr)?.id, instr]));
    for (const instr of instrs) {
      if (instr.kind === "alu") instr.op = RENAMED_OPERATIONS.get(instr.op) ?? instr.op;
      else if (instr.kind === "intrinsic") {
        instr.name = RENAMED_OPERATIONS.get(instr.name) ?? instr.name;
        if (IO.test(instr.name)) locate(instr, shader, refuse);
      } else if (instr.kind === "tex" && instr.destType === "") {
        const base = resultOf(instr, definitions, shader);
        if (!base) refuse(tooOld("nothing says what type this texture operation returns"), instr.line);
        instr.destType = `${base}${instr.def.bits}`;
      }
    }
  }
}

function locate(instr: Instr & Intrinsic, { stage, variables }: Shader, refuse: Refuse): void {
  const { name, indices } = instr;
  const mode = `shader_${IO.exec(name)![1]}`;
  // Vertex attributes were numbered otherwise then, so a declaration's name for one is the safer.
  if (indices.io !== undefined && !(stage === "vertex" && mode === "shader_in")) return;
  const candidates = variables.filter((it) => it.mode === mode && covers(it, Number(indices.component ?? 0)));
  const [variable, ...others] = candidates.filter(({ driverLocation }) => driverLocation === Number(indices.base));
  if (variable?.location === undefined || others.some(({ location }) => location !== variable.location)) {
    if (indices.io !== undefined) return;
    refuse(tooOld(`${name} gives no location, and base=${indices.base} is not that of one declaration`), instr.line);
  }
  const { location, driverLocation, type } = variable;
  if (candidates.some((it) => it.location === location && it.driverLocation !== driverLocation)) {
    refuse(tooOld(`two declarations share ${location}, and ${name} does not tell them apart`), instr.line);
  }
  const isPerVertex = name.includes("_vertex") && type.kind === "array";
  const slots = variable.qualifiers.includes("compact") ? compactSlots(variable, isPerVertex) : undefined;
  indices.io =
    indices.io?.replace(/^location=\S+/, `location=${location}`) ??
    `location=${location} slots=${slots ?? slotsOf(isPerVertex ? type.element : type)}`;
}

function covers({ components, type, qualifiers }: Variable, component: number): boolean {
  const element = withoutArrays(type);
  const isPlain = element.kind === "numeric" && element.bits <= 32 && element.columns === 1;
  return !components || !isPlain || qualifiers.includes("compact") || components.includes("xyzw"[component]);
}

function slotsOf(type: Type): number {
  if (type.kind === "array") return type.length * slotsOf(type.element);
  return type.kind === "numeric" ? type.columns * Math.ceil((type.rows * type.bits) / 128) : 1;
}

/** A compact array has an element in each component. */
function compactSlots({ type, components = "x" }: Variable, isPerVertex: boolean): number {
  const elements = slotsOf(isPerVertex && type.kind === "array" ? type.element : type);
  return Math.ceil(("xyzw".indexOf(components[0]) + elements) / 4);
}

/** `float`, `int` or `uint`, if every sampler that the operation may be reading agrees. */
function resultOf(tex: Tex, definitions: Map<number | undefined, Instr>, { variables }: Shader): string | undefined {
  if (tex.op === "lod") return "float";
  if (/^(?:txs|query_levels|texture_samples)$/.test(tex.op)) return "int";
  const source = tex.srcs.find(({ role }) => role === "texture_deref");
  const deref = source && definitions.get(source.value);
  const bases = (deref?.kind === "deref" ? [deref] : variables).flatMap(({ type }) => {
    const element = withoutArrays(type);
    const prefix = element.kind === "opaque" ? /^([iu]?)sampler./.exec(element.name)?.[1] : undefined;
    return prefix === undefined ? [] : prefix === "" ? "float" : prefix === "i" ? "int" : "uint";
  });
  return new Set(bases).size === 1 ? bases[0] : undefined;
}

/** Lines that only releases before those print. */
const OLDER_FORMS: [RegExp, string][] = [
  [/^vec\d+ ssa_\d/, "its values have no bit size"],
  [/\bINTERP_QUALIFIER_|^decl_overload\b|^decl_function \S+ returning\b/, "its declarations have another form"],
  [/\bintrinsic \w+ \([^()]*\) \([^()]*\) \(/, "its intrinsics name variables, not derefs"],
];

/** Why a line that cannot be read is too old, if it is. */
export function whyTooOld(line: string): string | undefined {
  const why = OLDER_FORMS.find(([form]) => form.test(line))?.[1];
  return why && tooOld(why);
}
