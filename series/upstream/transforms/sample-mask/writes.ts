import { rewrite, variableOf, type Shader } from "nirvet";

/** ANDs every write of the sample mask with the coverage that the given intrinsic reads. */
export function narrowWrites(shader: Shader, coverageIntrinsic: string): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || instr.name !== "store_deref") return;
    if (variableOf(shader, b, instr.srcs[0])?.location !== "FRAG_RESULT_SAMPLE_MASK") return;
    const coverage = b.read(coverageIntrinsic, { components: 1, bits: 32 });
    instr.srcs[1] = b.alu("iand", coverage, b.value(instr.srcs[1])).id;
  });
}
