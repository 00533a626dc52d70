import type { Intrinsic } from "../tree/types.js";

const ATOMIC =
  /^((?:deref|ssbo|shared|task_payload|global|image|image_deref|bindless_image)_atomic)_(f?add|[iuf]min|[iuf]max|and|x?or|exchange|f?comp_swap|inc_wrap|dec_wrap)(_2x32|_amd|_ir3)?$/;

const ATOMIC_OPS = new Map([
  ["add", "iadd"],
  ["and", "iand"],
  ["or", "ior"],
  ["xor", "ixor"],
  ["exchange", "xchg"],
  ["comp_swap", "cmpxchg"],
  ["fcomp_swap", "fcmpxchg"],
]);

const fence = (scope: string, modes: string): Record<string, string> => ({
  execution_scope: "NONE",
  memory_scope: scope,
  mem_semantics: "ACQ|REL",
  mem_modes: modes,
});

const BARRIERS = new Map([
  ["control_barrier", { execution_scope: "WORKGROUP", memory_scope: "NONE", mem_semantics: "NONE", mem_modes: "0" }],
  ["memory_barrier", fence("DEVICE", "image|ssbo|shared|global")],
  ["group_memory_barrier", fence("WORKGROUP", "image|ssbo|shared|global")],
  ["memory_barrier_atomic_counter", fence("DEVICE", "ssbo")],
  ["memory_barrier_buffer", fence("DEVICE", "ssbo|global")],
  ["memory_barrier_image", fence("DEVICE", "image")],
  ["memory_barrier_shared", fence("WORKGROUP", "shared")],
  ["memory_barrier_tcs_patch", fence("WORKGROUP", "shader_out")],
  ["scoped_barrier", {}],
]);

/** Rewrites, in place, Mesa 22.3's atomics and barriers, which had an intrinsic for each operation. */
export function mergeIntrinsicFamilies(instr: Intrinsic): void {
  if (instr.name.includes("_barrier")) {
    const indices = BARRIERS.get(instr.name);
    if (!indices) return;
    instr.name = "barrier";
    instr.indices = { ...indices, ...instr.indices };
  } else if (instr.name.includes("_atomic_")) {
    const [, family, operation, suffix = ""] = ATOMIC.exec(instr.name) ?? [];
    if (!family) return;
    instr.name = family + (operation.endsWith("comp_swap") ? "_swap" : "") + suffix;
    instr.indices.atomic_op = ATOMIC_OPS.get(operation) ?? operation;
  }
}
