/** The header's fields: older names and encodings in, Mesa 26.1's out. */

const RENAMED = new Map([
  ["workgroup-size", "workgroup_size"],
  ["local-size", "workgroup_size"],
  ["shared-size", "shared_size"],
  ["shared", "shared_size"],
  ["task_payload-size", "task_payload_size"],
  ["ubos", "num_ubos"],
  ["vertices in", "vertices_in"],
  ["vertices out", "vertices_out"],
  ["input primitive", "input_primitive"],
  ["output primitive", "output_primitive"],
  ["max primitives out", "max_primitives_out"],
  ["max vertices out", "max_vertices_out"],
  ["needs_quad_helper_invocations", "needs_coarse_quad_helper_invocations"],
]);

const OMITTED_WHEN_ZERO = new Set([
  "inputs",
  "outputs",
  "uniforms",
  "shared_size",
  "ray queries",
  "uses_end_primitive",
]);

const SIZES = [16, 32, 64];
/** In the order of 26.1's bits. Mesa 25.0 has the same order after nine bits of its own. */
const FLOAT_CONTROLS = ["denorm_preserve", "denorm_flush", "rte", "rtz"].flatMap((mode) =>
  SIZES.map((bits) => `${mode}_fp${bits}`),
);
const PRESERVE_FLAGS = ["preserve_sz", "preserve_inf", "preserve_nan"];
const PRESERVE_BITS = PRESERVE_FLAGS.length * SIZES.length;

export interface Header {
  info: Record<string, string>;
  /** By float width, the flags that Mesa 25.0 states once for the shader and 26.1 on each instruction. */
  preserved: Map<number, string[]>;
}

export const HEADER_FIELD = /^([A-Za-z][\w -]*):(?:\s+(.*))?$/;

/** Starts the name of the field that holds a struct's members. */
export const STRUCT_FIELD = "struct ";

/** A field that is printed twice keeps both values, so that neither can change unseen. */
export function addField(info: Record<string, string>, key: string, value: string): void {
  info[key] = Object.hasOwn(info, key) && info[key] !== value ? `${info[key]} | ${value}` : value;
}

export function stageOf(printed: string): string {
  return printed.replace(/^MESA_SHADER_/, "").toLowerCase();
}

export function isZeroHash(hash: string): boolean {
  return !/[1-9a-f]/.test(hash);
}

export function readHeader(stage: string, fields: [string, string][]): Header {
  const header: Header = { info: {}, preserved: new Map() };
  const { info } = header;
  for (const [printed, value] of fields) {
    const key = RENAMED.get(printed) ?? printed;
    if (value === "0" && OMITTED_WHEN_ZERO.has(key)) continue;
    switch (key) {
      case "source_sha1":
      case "source_blake3":
        if (!isZeroHash(value)) addField(info, key, value);
        break;
      case "divergence_analysis_run":
        break;
      case "uses_end_primitive":
        addField(info, key, value === "1" ? "true" : value);
        break;
      case "active_stream_mask":
        addField(info, key, value.replace(/^0x(.)$/, "0x0$1"));
        break;
      case "output_primitive":
        addField(info, stage === "mesh" ? "primitive_type" : key, value);
        break;
      case "subgroup_size":
        for (const field of Object.entries(subgroupFields(value))) addField(info, ...field);
        break;
      case "float_controls_execution_mode":
        // Only the releases with the older numbering print `subgroup_size`.
        readFloatControls(
          header,
          Number(value),
          fields.some(([name]) => name === "subgroup_size"),
        );
        break;
      default:
        addField(info, key, value);
    }
  }
  return header;
}

function subgroupFields(size: string): Record<string, string> {
  switch (size) {
    case "0":
      return {};
    case "1":
      return { api_subgroup_size_draw_uniform: "true" };
    case "2":
      return { subgroup_size_mode: "api_constant" };
    case "3":
      return { subgroup_size_mode: "full_subgroups" };
    default:
      return { api_subgroup_size: size, max_subgroup_size: size, min_subgroup_size: size };
  }
}

function readFloatControls(header: Header, mask: number, hasPreserveBits: boolean): void {
  if (hasPreserveBits) {
    SIZES.forEach((bits, size) => {
      const flags = PRESERVE_FLAGS.filter((_, flag) => (mask >>> (flag * SIZES.length + size)) & 1);
      if (flags.length > 0) header.preserved.set(bits, flags);
    });
  }
  const modes = hasPreserveBits ? mask >>> PRESERVE_BITS : mask;
  const words: string[] = [];
  for (let bit = 0; bit < 32; bit++) if ((modes >>> bit) & 1) words.push(FLOAT_CONTROLS[bit] ?? `bit${bit}`);
  if (words.length > 0) addField(header.info, "float_controls", words.join("|"));
}

export function printHeader(stage: string, info: Record<string, string>): string[] {
  const lines = [`shader: MESA_SHADER_${stage.toUpperCase()}`];
  for (const [key, value] of Object.entries(info)) {
    lines.push(key === "float_controls" ? printFloatControls(value) : `${key}: ${value}`);
  }
  return lines;
}

function printFloatControls(words: string): string {
  let mask = 0;
  for (const word of words.split("|")) {
    const bit = /^bit\d+$/.test(word) ? Number(word.slice(3)) : FLOAT_CONTROLS.indexOf(word);
    if (bit < 0) return `float_controls: ${words}`;
    mask |= 1 << bit;
  }
  return `float_controls_execution_mode: 0x${(mask >>> 0).toString(16).padStart(8, "0")}`;
}
