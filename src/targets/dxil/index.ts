import type { Target } from "../../lower/target.js";
import { PROMOTED_ACCESSES } from "./promoted-accesses.js";
import { RUNTIME_DATA } from "./runtime-data.js";
import { SIGNATURE_VALUES } from "./signature-values.js";

/** DXIL has no intrinsics of its own, only habits. */
export const DXIL: Target = { name: "dxil", conventions: [PROMOTED_ACCESSES, RUNTIME_DATA, SIGNATURE_VALUES] };
