/** DXIL reads the vertex's and the instance's number as inputs, which follow the attributes in its signature. */
import { Unsupported } from "../../core/program.js";
import type { Convention } from "../../lower/convention.js";
import type { Survey } from "../../lower/survey.js";
import { systemValue } from "../../lower/system-values.js";

interface Signature {
  /** The driver location after the last attribute's. */
  first: number;
  /** From there on. */
  values: string[];
}

function signatureOf({ shader: { stage, variables } }: Survey): Signature | undefined {
  if (stage !== "vertex") return undefined;
  const values = variables.flatMap(({ name, systemValue }) => (name.startsWith("SV_") && systemValue) || []);
  if (values.length === 0) return undefined;
  const ends = variables.flatMap(({ mode, driverLocation = 0 }) => (mode === "shader_in" ? driverLocation + 1 : []));
  return { first: Math.max(0, ...ends), values };
}

export const SIGNATURE_VALUES: Convention<Signature> = {
  name: "signature values",

  recognise(older, newer) {
    const [before, after] = [older, newer].map(signatureOf);
    if (!before && !after) return undefined;
    const isKept = JSON.stringify(before) === JSON.stringify(after);
    return { before, after, assumption: isKept ? undefined : "the declared system values follow the attributes" };
  },

  intrinsic(context, { first, values }, call, next) {
    // These loads have no semantics, which prints as the first attribute's.
    const isUnlabelled = call.name === "load_input" && call.indices.io?.slot.run === "VERT_ATTRIB_POS";
    if (!isUnlabelled || call.number("base") < first) return next(call);
    const name = values.at(call.number("base") - first);
    if (!name || call.number("component") !== 0 || context.e.known(call.scalar("offset")) !== 0)
      throw new Unsupported("an input that is not in the signature");
    return systemValue(context, name, call.def.components, call.def.bits);
  },
};
