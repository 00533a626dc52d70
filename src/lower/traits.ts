import type { Variable } from "../nir/tree/types.js";
import { memoized } from "../nir/tree/memo.js";
import type { Place, Space } from "../core/program.js";
import type { Context } from "./context.js";
import { claimedWords } from "./placement.js";
import type { Sides } from "./sides.js";
import { baseName, namesake, opaqueName, type Survey } from "./survey.js";
import { declaredWorkgroupSize } from "./system-values.js";

/*
 * Traits are the parts of a shader's meaning that the machine does not execute. One that changes makes the verdict
 * `unknown`, so that it can never be proved away.
 */

/** These are zero until linking fills them in. */
const LINKED_TRAITS = [
  "vertices_out", "invocations", "tcs_vertices_out", "output_primitive", "input_primitive", "primitive_mode", "spacing",
]; // prettier-ignore

/**
 * Header fields that name a shader, sum up its instructions, record how far it is compiled, or are read elsewhere.
 * Any other is a trait, so that one from a later Mesa cannot be proved away.
 */
const NOT_A_TRAIT = new RegExp(
  `^(?:${[
    "name|label|internal|source_\\w+|(?:prev|next)_stage|separate_shader",
    "num_\\w+|inlinable_\\w+|uniforms|constants|scratch|printfs|ray queries|shared_size|task_payload_size|ptr_size",
    "(?:(?:patch|double|dual_slot|per_\\w+|tcs_\\w+)_)?(?:in|out)puts(?:_(?:read|written|accessed)\\w*)?",
    "system_values_read|\\w+_used(?:_by_txf)?|image_buffers|msaa_images|bit_sizes_\\w+|uses_\\w+|needs_\\w+|writes_memory",
    "color[01]_\\w+|known_interpolation_qualifiers|\\w+_varyings|xfb_stride|active_stream_mask|vertices_in",
    "flrp_lowered|io_lowered|first_ubo_is_default_ubo|untyped_color_outputs|\\w+_amd|ms_cross_invocation_output_access",
    "\\w*subgroup_size\\w*|workgroup_size(?:_hint)?|(?:clip|cull)_distance_array_size",
    ...LINKED_TRAITS,
  ].join("|")})$`,
);

/** Outputs that have a meaning when they are not written, so that starting to write one is a change. */
const OPTIONAL_OUTPUTS =
  /FRAG_RESULT_(DEPTH|STENCIL)|SLOT_(CLIP_DIST|CULL_DIST|LAYER|VIEWPORT|PSIZ|EDGE|PRIMITIVE_SHADING_RATE)/;

/** Mesa 22.3 prints none of the flags, and names its source by SHA-1. */
const lacksFlags = ({ shader, terseHeader }: Survey): boolean => terseHeader && "source_sha1" in shader.info;

/** Undefined if there is none. */
function differingFlags({ own, other }: Sides): string[] | undefined {
  if (own === other || lacksFlags(own) !== lacksFlags(other)) return undefined;
  const ours = own.shader.info;
  const theirs = other.shader.info;
  const fields: string[] = [];
  for (const field in ours) if (ours[field] !== theirs[field] && !NOT_A_TRAIT.test(field)) fields.push(field);
  for (const field in theirs) if (!Object.hasOwn(ours, field) && !NOT_A_TRAIT.test(field)) fields.push(field);
  return fields.length > 0 ? fields : undefined;
}

function noteHeader({ own, pair, traits: { stated: traits } }: Context): void {
  const { info } = own.shader;
  for (const field of pair.ask(differingFlags) ?? [])
    traits.set(`the header's ${field}`, Object.hasOwn(info, field) ? info[field] : "unset");
  for (const field of info.vertices_out === "0" ? [] : LINKED_TRAITS) {
    if (info[field] && !/^(0|UNKNOWN|UNSPECIFIED)$/.test(info[field])) traits.set(`the header's ${field}`, info[field]);
  }
  const size = declaredWorkgroupSize(own.shader);
  if (size) traits.set("the workgroup size", size.join("x"));
}

function isBound({ mode, type, location }: Variable): boolean {
  return (mode === "ubo" || mode === "ssbo" || opaqueName(type) !== undefined) && location !== "~0";
}

const numbersUnits = ({ other }: Sides): boolean => other.numbered.has("texture") || other.numbered.has("image");

const lostGuarantee = ({ own, other, older }: Sides): string | undefined =>
  own === older ? [...own.guarantees].find((word) => !other.guarantees.has(word)) : undefined;

const losesVolatile = ({ own, other, older }: Sides): boolean => own === older && other.volatiles < own.volatiles;

const optionalOutput = memoized((name) => OPTIONAL_OUTPUTS.exec(name)?.[0] ?? "");

const SAMPLE_ID = "the use of the sample id, which forces sample shading,";

function noteOutputs(context: Context): void {
  const { own, stage, traits } = context;
  const written = new Set<Space>();
  for (const { kind, place } of context.e.accesses)
    if (kind !== "load" && place.space.kind === "output") written.add(place.space);
  for (const { name } of written) {
    if (optionalOutput(name)) traits.optionalOutputs.push(optionalOutput(name));
    if (stage === "fragment" && name === "output FRAG_RESULT_DATA")
      traits.stated.set("the colour's target", own.broadcastsColour ? "every buffer" : "numbered buffers");
  }
  for (const variable of own.shader.variables) {
    const optional = variable.mode === "shader_out" && optionalOutput(variable.location ?? "");
    if (optional && isCurrent(own, variable) && claimedWords(stage, variable)) traits.declaredOutputs.push(optional);
  }
}

/** Whether an input's or output's declaration still holds. They outlive the lowering of I/O, and linking leaves them stale. */
export function isCurrent({ shader, numbered, used }: Survey, { mode, name }: Variable): boolean {
  return !numbered.has(mode) && (shader.info.io_lowered !== "true" || used.has(name));
}

export function noteTraits(context: Context): void {
  const { own, pair } = context;
  const { stated, implied } = context.traits;
  noteHeader(context);
  noteOutputs(context);
  if (!context.dispatch.perSample) {
    if (own.operations.has("load_sample_id")) stated.set(SAMPLE_ID, "used");
    else implied.set(SAMPLE_ID, "unused");
  }
  if (context.formats.size) stated.set("the set of image formats", [...context.formats].sort().join(", "));
  for (const variable of own.shader.variables) {
    if (isBound(variable) && own.used.has(variable.name) && !pair.askOnce(numbersUnits) && namesake(own, variable))
      stated.set(`the binding of ${baseName(variable.name)}`, String(variable.binding));
  }
  const lost = own.guarantees.size > 0 && pair.ask(lostGuarantee);
  if (lost) context.caveats.add(`after has no ${lost} access, which the machine cannot observe`);
  if (own.volatiles > 0 && pair.ask(losesVolatile)) context.caveats.add("after has fewer volatile accesses");
}

function captureOf(xfb: string, component: number): string | undefined {
  for (const found of xfb.matchAll(/components?=(\d)(?:\.\.(\d))?\W+buffer=(\d+)\W+offset=(\d+)/g)) {
    const [first, last, buffer, offset] = found.slice(1).map(Number);
    if (component >= first && component <= (last || first))
      return `buffer ${buffer} offset ${offset + 4 * (component - first)}`;
  }
  return undefined;
}

const STREAMS = [..."xyzw"].map((letter) => new RegExp(`gs_streams\\([^)]*${letter}=(\\d)`));

/** The same strings each time, which spares hashing them again. */
const topicsAt = memoized((cell) => ({
  capture: `the transform feedback of ${cell}`,
  stream: `the stream of ${cell}`,
  reader: `the reader of ${cell}`,
}));

/** Where one stored component goes besides the next stage: the rasteriser, a stream, a transform feedback buffer. */
export function noteRouting(context: Context, place: Place, indices: Record<string, string>, nth: number): void {
  const { e, own, traits } = context;
  const address = e.known(place.address);
  if (address === undefined || context.stage === "fragment") return;
  const { io = "", xfb } = indices;
  const { name } = place.space;
  const topics = topicsAt(`${name}@${address}`);
  const capture = xfb && captureOf(xfb, (address >> 2) & 3);
  const stream = STREAMS[nth]?.exec(io)?.[1];
  // Linking adds these, so gaining one is no change.
  if (capture) traits.stated.set(topics.capture, capture);
  if (stream) traits.stated.set(topics.stream, stream);
  traits.implied.set(topics.capture, capture || "none").set(topics.stream, stream ?? "0");

  const isVarying = /SLOT_(VAR|PATCH)/.test(name);
  const isWithheld = io.includes(isVarying ? "no_varying" : "no_sysval_output");
  if (isVarying ? !capture : own.shader.info.next_stage === undefined || /FRAGMENT/.test(own.shader.info.next_stage))
    traits.stated.set(topics.reader, isWithheld ? "none" : isVarying ? "the next stage" : "the rasteriser");
}

/** A back end converts a colour for its render target by this type, even where the bits are the same. */
export function noteColourType({ e, traits }: Context, { space, address }: Place, type: string): void {
  if (space.name !== "output FRAG_RESULT_DATA" || e.known(address) === undefined) return;
  traits.stated.set(`the type of ${space.name}@${e.known(address)}`, type.startsWith("float") ? "float" : "integer");
}
