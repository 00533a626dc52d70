import { Unsupported } from "../core/program.js";
import { blocksOf } from "../nir/tree/traverse.js";
import type { Shader } from "../nir/tree/types.js";
import { TARGETS } from "../targets/index.js";
import { lowerAlone } from "./pair.js";

const OF_HARDWARE = new Set(
  TARGETS.flatMap(({ choosesLayouts, intrinsics = {} }) => (choosesLayouts ? Object.keys(intrinsics) : [])),
);

/** Whether a driver has begun to replace the API's interface by a layout that the text does not explain. */
export function usesHardwareInterface({ functions }: Shader): boolean {
  return functions
    .flatMap(({ impl }) => blocksOf(impl?.body ?? []))
    .some(({ instrs }) => instrs.some((instr) => instr.kind === "intrinsic" && OF_HARDWARE.has(instr.name)));
}

const CALL_OF_HARDWARE = new RegExp(` (?:@|intrinsic )(?:${[...OF_HARDWARE].join("|")})\\b`);

/** The same for a dump, without the cost of parsing it. */
export const callsHardwareInterface = (text: string): boolean => CALL_OF_HARDWARE.test(text);

/** The words outside the shader that it mentions, in order. A driver chooses its layout by these. */
export function interfaceOf(shader: Shader): string | undefined {
  try {
    const { spaces } = lowerAlone(shader).footprint;
    return [...spaces].map(([name, { present }]) => `${name} ${[...present]}`).join("\n");
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
