import { row, rows, type IntrinsicTable } from "./op.js";

function readWrite(memory: string, address: string): IntrinsicTable {
  return {
    [`load_${memory}`]: row(`${address} ->`, "load", memory),
    [`store_${memory}`]: row(`value ${address}`, "store", memory),
    [`${memory}_atomic`]: row(`${address} data ->`, "atomic", memory),
    [`${memory}_atomic_swap`]: row(`${address} compare data ->`, "atomic", memory),
  };
}

function counters(suffix: string, address: string): IntrinsicTable {
  const counter = (names: string, operands: string): IntrinsicTable =>
    rows(names, (name) => [`atomic_counter_${name}${suffix}`, row(`${address} ${operands} ->`, "counter", name)]);
  return {
    ...counter("read inc pre_dec post_dec", ""),
    ...counter("add min max and or xor exchange", "data"),
    ...counter("comp_swap", "compare data"),
  };
}

function images(prefix: string, image: string): IntrinsicTable {
  const signatures = {
    load: "coord sample lod ->",
    store: "coord sample value lod",
    atomic: "coord sample data ->",
    atomic_swap: "coord sample compare data ->",
    size: "lod ->",
    samples: "->",
    fragment_mask_load_amd: "coord ->",
    descriptor_amd: "->",
  };
  return Object.fromEntries(
    Object.entries(signatures).map(([name, rest]) => [`${prefix}_${name}`, row(`${image} ${rest}`, "image", name)]),
  );
}

export const MEMORY_INTRINSICS: IntrinsicTable = {
  load_deref: row("deref ->", "variable", "load"),
  store_deref: row("deref value", "variable", "store"),
  copy_deref: row("deref source", "variable", "copy"),
  deref_atomic: row("deref data ->", "variable", "atomic"),
  deref_atomic_swap: row("deref compare data ->", "variable", "atomic"),
  deref_texture_src: row("deref ->", "variable", "alias"),
  deref_buffer_array_length: row("deref ->", "variable", "length"),
  interp_deref_at_centroid: row("deref ->", "variable", "centroid"),
  interp_deref_at_sample: row("deref sample ->", "variable", "at_sample"),
  interp_deref_at_offset: row("deref offset ->", "variable", "at_offset"),
  load_param: row("->", "parameter"),

  decl_reg: row("->", "register", "declare"),
  load_reg: row("register ->", "register", "load"),
  load_reg_indirect: row("register index ->", "register", "load"),
  store_reg: row("value register", "register", "store"),
  store_reg_indirect: row("value register index", "register", "store"),

  load_uniform: row("offset ->", "load", "uniform"),
  load_ubo: row("index offset ->", "load", "ubo"),
  load_ubo_vec4: row("index slot ->", "load", "ubo"),
  load_push_constant: row("offset ->", "load", "push_constant"),
  load_kernel_input: row("offset ->", "load", "kernel_input"),
  load_constant: row("offset ->", "load", "constant"),
  load_global_constant: row("address ->", "load", "global"),
  ...readWrite("ssbo", "index offset"),
  ...readWrite("shared", "offset"),
  ...readWrite("global", "address"),
  load_scratch: row("offset ->", "load", "scratch"),
  store_scratch: row("value offset", "store", "scratch"),
  get_ssbo_size: row("index ->", "size", "ssbo"),
  get_ubo_size: row("index ->", "size", "ubo"),

  ...counters("", "offset"),
  ...counters("_deref", "deref"),
  ...images("image", "index"),
  ...images("image_deref", "deref"),
  ...images("bindless_image", "handle"),
};
