import { inert, modelled } from "../fates.js";
import {
  PURE,
  READS_MEMORY,
  row,
  rows,
  WORST_CASE,
  type CounterOp,
  type IntrinsicOp,
  type IntrinsicTable,
  type MemoryKind,
} from "./op.js";

/** The indices of a plain load or store. */
export const ALIGNED = "access align_mul align_offset";

const OF_A_QUERY = inert("the query touches no contents");

function constant(signature: string, memory: MemoryKind, indices: string): IntrinsicOp {
  return row(`${signature} ->`, { action: "load", memory }, PURE, indices);
}

function readWrite(memory: MemoryKind, address: string, extra = ""): IntrinsicTable {
  const atomic = (operands: string): IntrinsicOp =>
    row(`${address} ${operands} ->`, { action: "atomic", memory }, WORST_CASE, `access atomic_op ${extra}`);
  return {
    [`load_${memory}`]: row(`${address} ->`, { action: "load", memory }, READS_MEMORY, `${ALIGNED} ${extra}`),
    [`store_${memory}`]: row(`value ${address}`, { action: "store", memory }, WORST_CASE, `${ALIGNED} wrmask ${extra}`),
    [`${memory}_atomic`]: atomic("data"),
    [`${memory}_atomic_swap`]: atomic("compare data"),
  };
}

function counters(suffix: string, address: string, indices: string): IntrinsicTable {
  const counter = (names: CounterOp[], operands: string): IntrinsicTable =>
    rows(names, (op) => [
      `atomic_counter_${op}${suffix}`,
      row(`${address} ${operands} ->`, { action: "counter", op }, WORST_CASE, indices),
    ]);
  return {
    ...counter(["read", "inc", "pre_dec", "post_dec"], ""),
    ...counter(["add", "min", "max", "and", "or", "xor", "exchange"], "data"),
    ...counter(["comp_swap"], "compare data"),
  };
}

/** The three ways to name an image: the intrinsics' prefix, the role of their first source, and their indices. */
export const IMAGE_FORMS = [
  ["image", "index", "image_dim image_array format access range_base"],
  ["image_deref", "deref", "image_dim image_array format access"],
  ["bindless_image", "handle", "image_dim image_array format access"],
] as const;

function images([prefix, image, indices]: (typeof IMAGE_FORMS)[number]): IntrinsicTable {
  const write = (signature: string, op: "store" | "atomic", extra: string): IntrinsicOp =>
    row(`${image} coord sample ${signature}`, { action: "image", op }, WORST_CASE, `${indices} ${extra}`);
  const query = { ...modelled(indices), format: OF_A_QUERY };
  const load = { action: "image", op: "load" } as const;
  return {
    [`${prefix}_load`]: row(`${image} coord sample lod ->`, load, READS_MEMORY, `${indices} dest_type`),
    [`${prefix}_store`]: write("value lod", "store", "src_type"),
    [`${prefix}_atomic`]: write("data ->", "atomic", "atomic_op"),
    [`${prefix}_atomic_swap`]: write("compare data ->", "atomic", "atomic_op"),
    [`${prefix}_size`]: row(`${image} lod ->`, { action: "image", op: "size" }, PURE, query),
    [`${prefix}_samples`]: row(`${image} ->`, { action: "image", op: "samples" }, PURE, query),
  };
}

const VARIABLE_INTRINSICS: IntrinsicTable = {
  load_deref: row("deref ->", { action: "variable", op: "load" }, READS_MEMORY, "access"),
  store_deref: row("deref value", { action: "variable", op: "store" }, WORST_CASE, "access wrmask"),
  copy_deref: row("deref source", { action: "variable", op: "copy" }, WORST_CASE, "dst_access src_access"),
  deref_atomic: row("deref data ->", { action: "variable", op: "atomic" }, WORST_CASE, "access atomic_op"),
  deref_atomic_swap: row("deref compare data ->", { action: "variable", op: "atomic" }, WORST_CASE, "access atomic_op"),
  deref_buffer_array_length: row("deref ->", { action: "variable", op: "length" }, PURE, "access"),
  deref_texture_src: row("deref ->", { action: "alias" }, PURE),
  interp_deref_at_centroid: row("deref ->", { action: "interpolate", at: "centroid" }, PURE),
  interp_deref_at_sample: row("deref sample ->", { action: "interpolate", at: "at_sample" }, PURE),
  interp_deref_at_offset: row("deref offset ->", { action: "interpolate", at: "at_offset" }, PURE),
  load_param: row("->", { action: "parameter" }, PURE, "param_idx"),
};

const [LOAD_REGISTER, STORE_REGISTER] = ["base legacy_fabs legacy_fneg", "base wrmask legacy_fsat"];

const REGISTER_INTRINSICS: IntrinsicTable = {
  decl_reg: row("->", { action: "declare register" }, READS_MEMORY, {
    ...modelled("num_components num_array_elems bit_size"),
    divergent: inert("Mesa's divergence analysis sets it anew before a back end reads it"),
  }),
  load_reg: row("register ->", { action: "load register" }, READS_MEMORY, LOAD_REGISTER),
  load_reg_indirect: row("register index ->", { action: "load register" }, READS_MEMORY, LOAD_REGISTER),
  store_reg: row("value register", { action: "store register" }, WORST_CASE, STORE_REGISTER),
  store_reg_indirect: row("value register index", { action: "store register" }, WORST_CASE, STORE_REGISTER),
};

const { load_scratch, store_scratch } = readWrite("scratch", "offset");

export const MEMORY_INTRINSICS: IntrinsicTable = {
  ...VARIABLE_INTRINSICS,
  ...REGISTER_INTRINSICS,

  load_uniform: row("offset ->", { action: "load", memory: "uniform" }, PURE, {
    ...modelled("base range access"),
    dest_type: inert("a load moves bits"),
  }),
  load_ubo: constant("index offset", "ubo", `${ALIGNED} range_base range`),
  load_ubo_vec4: constant("index slot", "ubo", "access base component"),
  load_push_constant: constant("offset", "push constant", `${ALIGNED} base range`),
  load_kernel_input: constant("offset", "kernel input", `${ALIGNED} base range`),
  load_constant: constant("offset", "constant", `${ALIGNED} base range`),
  load_global_constant: constant("address", "global", ALIGNED),
  load_global_constant_offset: constant("address offset", "global", ALIGNED),
  load_global_constant_bounded: constant("address offset bound", "global", ALIGNED),
  ...readWrite("ssbo", "index offset", "offset_shift"),
  ...readWrite("shared", "offset", "base"),
  ...readWrite("task_payload", "offset", "base"),
  ...readWrite("global", "address"),
  load_scratch,
  store_scratch,
  get_ssbo_size: row("index ->", { action: "buffer size", memory: "ssbo" }, PURE, "access"),
  get_ubo_size: row("index ->", { action: "buffer size", memory: "ubo" }, PURE, "access"),

  ...counters("", "offset", "base range_base"),
  ...counters("_deref", "deref", ""),
  ...Object.assign({}, ...IMAGE_FORMS.map(images)),
};
