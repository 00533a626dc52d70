import { entryPoint } from "../../ir/traverse.js";
import type { Shader } from "../../ir/types.js";
import { Unsupported, type Dispatch, type FloatRules, type Program } from "../program.js";
import type { Context, Reading } from "./context.js";
import { vertexCountPlace } from "./effects.js";
import { Emitter } from "./emitter.js";
import { noteAccesses, noteDeclarations } from "./footprint.js";
import { Inlining, pointerTo, type Unit } from "./function.js";
import { inferHints } from "./hints.js";
import { refuseOversized } from "./limits.js";
import { prune } from "./prune.js";
import { survey, type Survey } from "./survey.js";
import { coveragePlace, workgroupSize } from "./system-values.js";
import { noteTraits } from "./traits.js";
import { uniformsMoved } from "./uniforms.js";
import { initialize } from "./variables.js";
import { keepCoverage } from "./varyings.js";

export type { Reading } from "./context.js";

export const USUAL_READING: Reading = { assume: {}, uniformUnit: 16 };

export interface Pair {
  before: Program;
  after: Program;
}

/** Lowers two shaders so that an address means the same in both. Throws `Unsupported`. */
export function lowerPair(before: Shader, after: Shader, reading: Reading = USUAL_READING): Pair {
  const [older, newer] = [survey(before), survey(after)];
  return { before: lowerSide(older, newer, older, reading), after: lowerSide(newer, older, older, reading) };
}

export function lowerAlone(shader: Shader, reading: Reading = USUAL_READING): Program {
  const own = survey(shader);
  return lowerSide(own, own, own, reading);
}

function floatRules({ info }: Shader): Unit["rulesFor"] {
  const modes: Pick<FloatRules, "denormals" | "rounding"> = { denormals: {}, rounding: {} };
  for (const [, mode, width] of (info.float_controls ?? "").matchAll(/(preserve|flush|rte|rtz)_fp(\d+)/g)) {
    if (mode === "preserve" || mode === "flush") modes.denormals[Number(width)] = mode;
    else modes.rounding[Number(width)] = mode as "rte" | "rtz";
  }
  const made = new Map<string, FloatRules>();
  return (flags) => {
    const key = flags.join();
    let rules = made.get(key);
    if (!rules) {
      const [exact, preserveSignedZero, preserveInf, preserveNan] = [
        "exact",
        "preserve_sz",
        "preserve_inf",
        "preserve_nan",
      ].map((flag) => flags.includes(flag));
      made.set(key, (rules = { exact, preserveSignedZero, preserveInf, preserveNan, ...modes }));
    }
    return rules;
  };
}

/** Where the header does not say, the things that force sample shading do. */
function runsPerSample({ shader, terseHeader, operations, used }: Survey): boolean {
  if (!terseHeader) return shader.info.uses_sample_shading === "true";
  return (
    ["load_sample_id", "load_sample_pos", "load_barycentric_sample"].some((name) => operations.has(name)) ||
    shader.variables.some(
      (each) =>
        used.has(each.name) && (each.qualifiers.includes("sample") || /SAMPLE_(ID|POS)$/.test(each.location ?? "")),
    )
  );
}

function subgroupSizes({ info }: Shader, { assume }: Reading): number[] {
  const fixed = assume.subgroupSize ?? Number(info.api_subgroup_size ?? info.subgroup_size);
  if (fixed >= 8 || assume.subgroupSize) return [Math.min(fixed, 64)];
  const [least, most] = [Number(info.min_subgroup_size ?? 4), Number(info.max_subgroup_size ?? 64)];
  const allowed = [4, 8, 16, 32, 64].filter((size) => size >= least && size <= most);
  return allowed.length ? allowed : [32];
}

function dispatchOf(own: Survey, other: Survey, reading: Reading, caveats: Set<string>): Dispatch {
  const { stage, info } = own.shader;
  const either = (field: string): number => Number(info[field]) || Number(other.shader.info[field]);
  const perPrimitive: Record<string, number> = {
    tess_ctrl: either("tcs_vertices_out") || 3,
    geometry: either("invocations") || 1,
  };
  const hasWorkgroups = /^(compute|kernel|task|mesh)$/.test(stage);
  // A dead read of the sample's number may vanish from a terse dump while the flag, unprinted, stays.
  const perSample = stage === "fragment" && (runsPerSample(own) || (own.terseHeader && runsPerSample(other)));
  if (stage === "tess_ctrl" && !either("tcs_vertices_out")) caveats.add("the size of the output patch is not printed");
  const groupSize = hasWorkgroups
    ? workgroupSize({ own, other, caveats }).reduce((a, b) => a * b)
    : (perPrimitive[stage] ?? 1);
  // Drivers drop the barriers of a workgroup that is a single subgroup, and rely on its running in lock step.
  const isOneSubgroup = hasWorkgroups && groupSize > 1 && Number(info.min_subgroup_size) >= groupSize;
  return {
    crossLane: isOneSubgroup ? "subgroup" : "none",
    cooperates: stage === "tess_ctrl",
    groupSize,
    subgroupSizes: subgroupSizes(own.shader, reading),
    perSample,
    seesSamples: perSample || own.writesSampleMask,
    emitsPoints: [own, other].every(({ shader }) => shader.info.output_primitive === "POINTS"),
  };
}

function lowerSide(own: Survey, other: Survey, older: Survey, reading: Reading): Program {
  const { shader } = own;
  const entry = entryPoint(shader);
  if (!entry) throw new Unsupported("a shader without an entry point");
  const rulesFor = floatRules(shader);
  const e = new Emitter(rulesFor([]));
  const caveats = new Set<string>();
  const context: Context = {
    ...reading,
    e,
    stage: shader.stage,
    own,
    other,
    older,
    uniformsMoved: uniformsMoved({ own, other }),
    eitherNarrows: own.has16BitValues || other.has16BitValues,
    dispatch: dispatchOf(own, other, reading, caveats),
    footprint: {
      spaces: new Map(),
      declared: new Set(),
      initialized: new Set(),
      optionalOutputs: new Set(),
      promises: new Set(),
      scalarVaryings: own.varyingWidth === 1,
      feedsRasteriser: shader.info.next_stage === "MESA_SHADER_FRAGMENT",
      clipDistances: `${shader.info.clip_distance_array_size} ${shader.info.cull_distance_array_size}`,
      forms: new Map(),
      traits: new Map(),
      layouts: new Map(),
    },
    caveats,
    formats: new Set(),
    spaces: new Map(),
    barycentrics: new Map(),
  };
  refuseOversized(shader, context.dispatch);
  const unit: Unit = { context, blocks: new Map(), globals: new Map(), rulesFor, instances: 0 };

  const whole = e.collect(() => {
    if (shader.stage === "fragment") e.store(coveragePlace(context), e.builtin("coverage"));
    if (shader.stage === "geometry") e.store(vertexCountPlace(context), e.word(0));
    if (other.writesSampleMask && !own.writesSampleMask) keepCoverage(context);
    for (const variable of shader.variables) {
      // A uniform's initializer is only its value until the application sets one.
      if (variable.initializer === undefined || variable.mode === "uniform") continue;
      if (variable.mode === "shader_out" || own.used.has(variable.name))
        initialize(context, pointerTo(context, variable, 0), variable.initializer);
    }
    new Inlining(unit).lower(entry);
  });
  if (
    context.dispatch.crossLane === "subgroup" &&
    Number(shader.info.api_subgroup_size ?? shader.info.min_subgroup_size) > 64
  ) {
    throw new Unsupported("subgroups of more than 64 lanes");
  }
  noteAccesses(context, whole, "present");
  const body = prune(whole, e.widths.length);
  noteAccesses(context, body, "live");
  noteDeclarations(context);
  noteTraits(context);
  const { widths, constants } = e;
  inferHints({ body, widths, constants });
  const { dispatch, footprint } = context;
  return {
    stage: shader.stage,
    source: { shader, reading },
    body,
    widths,
    constants,
    blocks: [...unit.blocks.keys()],
    dispatch,
    footprint,
    caveats: [...caveats],
  };
}
