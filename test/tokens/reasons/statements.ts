/** Reasons that concern what headers, declarations and indices state. */
import { entryPoint, instrsOf } from "../../../src/nir/tree/traverse.js";
import type { Type } from "../../../src/nir/tree/types.js";
import { VOCABULARY } from "../../../src/targets/index.js";
import type { Change, InstrChange, VariableChange } from "../changes.js";
import { maskOf } from "../liveness.js";
import type { Setting } from "../setting.js";
import { isWritableMemory } from "./flags.js";

const INTERFACE = /^shader_(?:in|out)$/;

export function isUnused(change: Change, setting: Setting): boolean {
  if (change.of === "function") return change.field === "params" && change.func === entryPoint(setting.before);
  // Mesa lists a struct's members only on request, and only while a variable has that type.
  if (change.field.startsWith("struct ")) return change.was === undefined || change.is === undefined;
  if (change.of !== "variable") return change.field === "(stubs)";
  const { variable, mutated = variable } = change;
  return !setting.older.variables.has(variable.name) && !setting.newer.variables.has(mutated.name);
}

/** The application finds a uniform or a buffer by its name, so theirs is no matter of choice. */
export function isRenaming(change: Change, { before, after }: Setting): boolean {
  const { of, field } = change;
  if (of === "variable") return field === "name" && !/^(?:uniform|ubo|ssbo|image)$/.test(change.variable.mode);
  if (of === "function")
    return (
      field === "name" ||
      (/^attributes:(?:entrypoint|exported|preamble)$/.test(field) &&
        (change.func === entryPoint(before)) === (change.twin === entryPoint(after)))
    );
  return (of === "control flow" && field === "labels") || (of === "instruction" && /^(?:id|step.name)$/.test(field));
}

const DEFAULTS: Record<string, RegExp> = {
  image_dim: /^2D$/,
  interp_mode: /none|smooth/i,
  fp_math_ctrl: /^fp-fast-math$/,
  src_type: /^float/,
  dest_type: /^float/,
};

export function isDefault(change: Change, setting: Setting): boolean {
  const { field, was, is } = change;
  // Only a colour's interpolation depends on the API's shade model where none is stated.
  if (/^interp(?:olation|_mode)$/.test(field) && [was, is].every((each) => /(?:none|smooth)$/i.test(each ?? "")))
    return !/VARYING_SLOT_(?:COL|BFC)/.test(
      JSON.stringify(change.of === "variable" ? change.variable.location : setting.slots()),
    );
  if (change.of === "header" || (was !== undefined && is !== undefined)) return false;
  const stated = (was ?? is)!;
  if (change.of !== "instruction") return false;
  if (field !== "wrmask")
    return (DEFAULTS[field] ?? /^(?:0|false|none|NONE|invalid|)$/).test(stated) && !field.includes(":");
  const { instr, func } = change as InstrChange & { instr: { kind: "intrinsic" } };
  const value = instr.srcs[VOCABULARY.intrinsics.get(instr.name)!.roles!.indexOf("value")];
  return maskOf(stated) === 2 ** setting.wholeOf(func, value).length - 1;
}

/** By header field, the operations that it is about. */
const SUBJECTS: [RegExp, RegExp][] = [
  [/^(?:min|max)_subgroup_size$/, /subgroup|ballot|vote|shuffle|reduce|scan|elect|_invocation$|rotate/],
  [/^first_ubo_is_default_ubo$/, /^load_ubo/],
  [/^shared_size$/, /^\w*shared\w*$/],
  [/^scratch$/, /scratch/],
];

function isIrrelevantToVariable({ variable, field }: VariableChange, setting: Setting): boolean {
  const { mode, interpolation, type } = variable;
  const isInterpolated = mode === "shader_in" && setting.before.stage === "fragment";
  const isHandle = /"opaque"|"struct"/.test(JSON.stringify(type));
  if (field === "interpolation") return !isInterpolated;
  if (/:(?:centroid|sample)$/.test(field))
    return !isInterpolated || (interpolation === "flat" && field.endsWith("centroid"));
  if (/:(?:patch|per_primitive|invariant)$/.test(field))
    return !INTERFACE.test(mode) || (mode === "shader_in" && field.endsWith("invariant"));
  if (field === "qualifiers:compact") return !INTERFACE.test(mode) || type.kind !== "array";
  if (field === "qualifiers:fb_fetch_output")
    return mode !== "shader_out" || setting.accessesTo(variable).every(({ def }) => !def);
  return field === "binding" && !/^(?:ubo|ssbo|image)$/.test(mode) && !(mode === "uniform" && isHandle);
}

function isIrrelevantToSlot({ mutated, field, was, is }: InstrChange, { before: { stage } }: Setting): boolean {
  if (mutated.kind !== "intrinsic") return false;
  const { io = "", wrmask } = mutated.indices;
  const isOutput = mutated.name.startsWith("store_");
  if (field === "io:no_sysval_output") return !isOutput || stage === "fragment" || /_(?:VAR|TEX|COL|BFC|FOG)/.test(io);
  if (field === "io:no_varying") return !isOutput || stage === "fragment" || /_(?:POS|PSIZ|EDGE|CLIP_VERTEX)/.test(io);
  if (field === "io:invariant") return !isOutput;
  if (field === "io:fbfetch") return !/^load_\w*output$/.test(mutated.name);
  const streamsOf = (text = ""): string =>
    text
      .split(",")
      .filter((_, i) => maskOf(wrmask) & (1 << i))
      .join();
  return field === "io:gs_streams" && streamsOf(was) === streamsOf(is);
}

export function isIrrelevant(change: Change, setting: Setting): boolean {
  const { field } = change;
  if (change.of === "header") {
    if (field === "uses_sample_shading") return setting.before.stage !== "fragment";
    return SUBJECTS.some(([name, operations]) => name.test(field) && !setting.does(operations));
  }
  // Access flags order and cache the memory that other invocations can write.
  const isAccessFlag = /(?:qualifiers|access):/.test(field) && VOCABULARY.accessFlags.has(field.split(":")[1]);
  if (
    isAccessFlag &&
    /shader_|_temp|system/.test(
      change.of === "variable"
        ? change.variable.mode
        : change.of === "instruction"
          ? setting.nameOf(change.twin, change.mutated)
          : "",
    )
  )
    return !isWritableMemory(change, setting);
  if (change.of === "variable") return isIrrelevantToVariable(change, setting);
  // Overloads are told apart by the types that their arguments point to, whatever a pointer's size.
  if (change.of === "function") return field === "params" && change.func.params.length === change.twin.params.length;
  if (change.of !== "instruction") return false;
  // No pointer exists at run time, and nothing reads the elements that a register gains.
  const { instr, twin } = change;
  const isPointer = setting.isPointer(twin, instr);
  if (field === "step.stride")
    return !instrsOf(setting.after).some((it) => it.kind === "deref" && it.step.kind === "ptr_as_array");
  if (field === "num_array_elems") return Number(change.is) > Number(change.was);
  return isPointer ? /^(?:bits|components)$/.test(field) : isIrrelevantToSlot(change, setting);
}

export function isAssigned(change: Change): boolean {
  const { field, was, is } = change;
  switch (change.of) {
    case "header": {
      const isUnset = was === undefined || /^(?:0|0, 0, 0|UNKNOWN|UNSPECIFIED)$/.test(was);
      if (VOCABULARY.headerFields.get(field) === "late" || /_distance_array_size$/.test(field)) return isUnset;
      if (field === "min_subgroup_size") return Number(is) >= Number(was ?? 1);
      if (field === "max_subgroup_size") return Number(is) <= Number(was ?? 128) || (is === undefined && was === "128");
      return /^(?:shared_size|scratch)$/.test(field) && Number(is) > Number(was ?? 0);
    }
    case "variable":
      return (
        field === "driverLocation" ||
        (field === "location" && !INTERFACE.test(change.variable.mode) && change.variable.mode !== "system") ||
        (field === "binding" && (change.variable.location === "~0" || is === undefined))
      );
    case "instruction":
      return field === "base" && change.instr.kind === "intrinsic" && "io" in change.instr.indices;
    default:
      return false;
  }
}

const withoutBase = (type: Type): string =>
  JSON.stringify(type, (key, value) => (key === "base" ? value === "bool" : value));

/** Nothing is converted at 32 bits, except that a texel's or a colour's type says whether it is a float. */
export function keepsBits(change: Change, setting: Setting): boolean {
  const { field, was = "", is = "" } = change;
  // A subroutine's type prints like a struct's, and holds one word.
  if (field === "type" && /^\{"kind":"numeric".*"bits":32,"rows":1,/.test(was) && is.startsWith('{"kind":"struct"'))
    return change.of === "variable"
      ? change.variable.mode.endsWith("_temp")
      : change.of === "instruction" && change.instr.kind === "deref" && change.instr.mode.endsWith("_temp");
  if (field === "type" && change.of === "variable")
    return (
      /_temp|shared|shader_/.test(change.variable.mode) &&
      withoutBase(change.variable.type) === withoutBase(change.mutated!.type)
    );
  if (change.of !== "instruction") return false;
  const { instr, mutated } = change;
  if (instr.kind === "deref" && mutated.kind === "deref" && field === "type") {
    const variable = setting.variableOf(change.twin, mutated.def.id);
    const root = setting.rootOf(change.twin, mutated.def.id);
    const isRetyped =
      root === mutated ||
      JSON.stringify(setting.rootOf(change.func, instr.def.id)?.type) !== JSON.stringify(root?.type);
    return (
      (isRetyped || instr.step.kind === "struct") &&
      (variable === undefined || !/ubo|ssbo|uniform/.test(variable.mode)) &&
      withoutBase(instr.type) === withoutBase(mutated.type)
    );
  }
  if (!/^(?:destType|dest_type|src_type)$/.test(field)) return false;
  const isTexel =
    instr.kind === "tex"
      ? !/^(?:txs|query_levels|texture_samples)$/.test(instr.op)
      : instr.kind === "intrinsic" && instr.name.includes("image");
  return !isTexel || is === "" || is === "invalid" || was.startsWith("float") === is.startsWith("float");
}

/** An image operation states its own dimension, and a lookup whether it compares and what type it gives. */
export function isOverridden(change: Change): boolean {
  if (change.field !== "type" || (change.of !== "variable" && change.of !== "instruction")) return false;
  const [was, is] = [change.was!, change.is!].map((type) =>
    type.replace(/"[iu]?image\w+"/, "image").replace(/"[iu]?(?:sampler|texture)(\w+?)(?:Shadow)?"/, "$1"),
  );
  return was === is;
}
