import { rewrite, variableOf, type Shader } from "nirvet";

/** ANDs every write of the sample mask with the coverage that the given intrinsic reads. */
export function narrowWrites(shader: Shader, coverageIntrinsic: string): void {
  rewrite(shader, (instr, b) => {
    if (instr.kind !== "intrinsic" || (instr.name !== "store_deref" && instr.name !== "store_output")) return;
    const isLowered = instr.name === "store_output";
    const location = isLowered ? instr.indices.io : variableOf(shader, b, instr.srcs[0])?.location;
    if (!location?.includes("FRAG_RESULT_SAMPLE_MASK")) return;
    const mask = isLowered ? 0 : 1;
    const coverage = b.read(coverageIntrinsic, { components: 1, bits: 32 });
    instr.srcs[mask] = b.alu("iand", coverage, b.value(instr.srcs[mask])).id;
  });
}
