import type { Random } from "../../src/core/random.js";

const OPS = ["iadd", "isub", "iand", "ior", "ixor", "umin", "umax", "imin", "imax", "ishl", "ushr", "ishr"];
const MASKS = ["0x1", "0x3", "0x4", "0x18", "0xf0", "0x80000000"];
const STEPS = 6;

/**
 * Integer arithmetic on a few bits of two inputs, of which a few bits are stored. Many of its mutants are equivalent
 * for reasons that only reasoning about bits finds, so they are the solver's to prove.
 */
export function generateBitwiseShader(random: Random): string {
  const lines = ["32 %0 = load_const (0x0)"];
  const define = (text: string): string => `%${lines.push(`32 %${lines.length} = ${text}`) - 1}`;
  const masked = (value: string): string => define(`iand ${value}, ${define(`load_const (${random.pick(MASKS)})`)}`);
  const values = [0, 1].map((base) => masked(define(`@load_push_constant (%0) (base=${4 * base}, range=4)`)));
  for (let i = 0; i < STEPS; i++) values.push(define(`${random.pick(OPS)} ${values.at(-1)}, ${random.pick(values)}`));
  const result = masked(values.at(-1)!);
  return `shader: MESA_SHADER_COMPUTE
workgroup_size: 1, 1, 1
decl_function main () (entrypoint)
impl main {
${lines.join("\n")}
@store_ssbo (${result}, %0, %0) (wrmask=x, access=none, align_mul=4, align_offset=0)
}`;
}
