import { rewrite, type Shader } from "nirvet";

const SLOT_BYTES = 16;

/** Moves the uniforms into UBO 0, and the other blocks up by one to make room. */
export function moveUniformsToUbo(shader: Shader): void {
  const { info } = shader;
  if (info.first_ubo_is_default_ubo === "true") return;
  info.first_ubo_is_default_ubo = "true";
  if (!Number(info.uniforms)) return;

  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic") return undefined;
    if (instr.name === "load_ubo") instr.srcs[0] = b.alu("iadd", b.value(instr.srcs[0]), 1).id;
    if (instr.name !== "load_uniform") return undefined;
    const [base, range] = [instr.indices.base, instr.indices.range].map((slots) => Number(slots) * SLOT_BYTES);
    const offset = b.alu("iadd", b.alu("imul", b.value(instr.srcs[0]), SLOT_BYTES), base);
    const alignment = { align_mul: String(SLOT_BYTES), align_offset: "0" };
    const indices = { access: "none", ...alignment, range_base: String(base), range: String(range) };
    return b.read("load_ubo", instr.def!, [b.int(0), offset], indices);
  });
  for (const variable of shader.variables) if (variable.mode === "ubo") variable.binding = (variable.binding ?? 0) + 1;
  info.num_ubos = String(Number(info.num_ubos ?? 0) + 1);
}
