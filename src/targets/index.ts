import type { Target } from "../lower/target.js";
import type { IntrinsicOp } from "../nir/spec/intrinsics/op.js";
import { vocabularyOf } from "../nir/spec/vocabulary.js";
import type { Shader } from "../nir/tree/types.js";
import { validateAgainst, type Problem } from "../nir/validate/index.js";
import { AMD } from "./amd/index.js";
import { COMMON } from "./common/index.js";
import { DXIL } from "./dxil/index.js";
import { INTEL } from "./intel/index.js";
import { PANFROST } from "./panfrost/index.js";
import { R600 } from "./r600/index.js";
import { TGSI } from "./tgsi/index.js";
import { VULKAN } from "./vulkan/index.js";

/** A dump does not say which driver printed it, so all of these apply to every dump. */
export const TARGETS: readonly Target[] = [COMMON, VULKAN, DXIL, TGSI, AMD, R600, PANFROST, INTEL];

export const VOCABULARY = vocabularyOf(TARGETS);

export const intrinsicOp = (name: string): IntrinsicOp | undefined => VOCABULARY.intrinsics.get(name);

/** The rules of the IR that a shader breaks. An operation without a model breaks none. */
export const validate = (shader: Shader): Problem[] => validateAgainst(shader, VOCABULARY);
