import type { Survey } from "../../lower/survey.js";
import { decodeIo } from "../../nir/decode/io.js";
import { hasAny, listingOf, perSurvey } from "../common/listing.js";
import { locationOf } from "../common/varyings.js";

const SIMD_WIDTH = "load_simd_width_intel";
const EARLY_OPERATIONS = [SIMD_WIDTH, "load_reloc_const_intel"];
const FIRST_COLOUR_TARGET = 4;
const FIRST_GENERIC_ATTRIBUTE = 15;

/** Intel's compiler takes a location for the driver location, where others count the slots in use. */
function numbersByLocation(survey: Survey): boolean {
  const { stage, variables } = survey.shader;
  if (stage === "vertex") {
    const attributes = variables.filter(({ mode }) => mode === "shader_in");
    return attributes.some(
      ({ slot, driverLocation = 0 }) =>
        slot?.run === "VERT_ATTRIB_GENERIC" &&
        driverLocation === FIRST_GENERIC_ATTRIBUTE + slot.index &&
        driverLocation >= attributes.length,
    );
  }
  if (stage !== "fragment") return false;
  return listingOf(survey)
    .named("store_output", "load_input", "load_interpolated_input")
    .some(({ name, indices }) => {
      const [slot, base] = [decodeIo(indices.io ?? "")?.slot, Number(indices.base)];
      if (name !== "store_output") return slot?.run === "VARYING_SLOT_VAR" && base === locationOf(slot);
      return slot?.role === "colour target" && base === 2 * (FIRST_COLOUR_TARGET + slot.index);
    });
}

/** Those that only appear once the binding table is made. */
export const hasLateOperations = perSurvey(({ operations }) =>
  [...operations].some(
    (name) => (name.endsWith("_intel") && !EARLY_OPERATIONS.includes(name)) || name === "load_fs_input_interp_deltas",
  ),
);

/** Whether the text shows that Intel's back end has begun on the shader. */
export const isIntel = perSurvey(
  (survey) => hasLateOperations(survey) || hasAny(survey, ...EARLY_OPERATIONS) || numbersByLocation(survey),
);
