import { defineTransform, rewrite, variableOf, type Builder, type Def, type Intrinsic, type Shader } from "nirvet";

/** `data` is the stored source; `address` are the sources that the atomic shares with the access. */
const ACCESSES: Record<string, { atomic: string; data?: number; address: number[] }> = {
  load_ssbo: { atomic: "ssbo_atomic", address: [0, 1] },
  store_ssbo: { atomic: "ssbo_atomic", data: 0, address: [1, 2] },
  load_deref: { atomic: "deref_atomic", address: [0] },
  store_deref: { atomic: "deref_atomic", data: 1, address: [0] },
  image_deref_load: { atomic: "image_deref_atomic", address: [0, 1, 2] },
  image_deref_store: { atomic: "image_deref_atomic", data: 3, address: [0, 1, 2] },
};

/**
 * DXIL has no coherent instructions. Scalars of at least 32 bits become atomics; for anything else the declaration
 * becomes coherent instead.
 *
 *   %2 = @load_ssbo (%0, %1) (access=coherent)    =>   %2 = @ssbo_atomic (%0, %1, 0) (atomic_op=iadd)
 *   @store_ssbo (%2, %0, %1) (access=coherent)    =>   %3 = @ssbo_atomic (%0, %1, %2) (atomic_op=xchg)
 */
export const promoteCoherent = defineTransform((shader) => {
  for (const variable of shader.variables) variable.qualifiers = variable.qualifiers.filter((it) => it !== "coherent");
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || !Object.hasOwn(ACCESSES, instr.name)) return undefined;
    if (!instr.indices.access.split("|").includes("coherent")) return undefined;
    const { atomic, data, address } = ACCESSES[instr.name];
    const value = data === undefined ? instr.def! : b.value(instr.srcs[data]);
    if (value.components > 1 || value.bits < 32) return declareCoherent(shader, b, instr);

    const { image_dim, image_array, format, access } = instr.indices;
    const indices = { ...(image_dim && { image_dim, image_array, format }), access };
    const emit = (op: string, operand: Def): Def =>
      b.read(atomic, operand, [...address.map((i) => instr.srcs[i]), operand], { ...indices, atomic_op: op });
    if (data === undefined) return emit("iadd", b.int(0, value.bits));
    emit("xchg", value);
    return "remove";
  });
});

/** A block index no longer says which variable it came from, so there every buffer has to be marked. */
function declareCoherent(shader: Shader, b: Builder, { name, srcs }: Intrinsic): undefined {
  const named = name.includes("deref") ? variableOf(shader, b, srcs[0]) : undefined;
  for (const { qualifiers } of named ? [named] : shader.variables.filter(({ mode }) => mode === "ssbo")) {
    if (!qualifiers.includes("coherent")) qualifiers.unshift("coherent");
  }
  return undefined;
}
