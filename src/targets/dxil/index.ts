import type { Target } from "../../lower/target.js";
import { RUNTIME_DATA } from "./runtime-data.js";
import { SIGNATURE_VALUES } from "./signature-values.js";

/** DXIL has no intrinsics of its own, only habits. */
export const DXIL: Target = { name: "dxil", conventions: [RUNTIME_DATA, SIGNATURE_VALUES] };
