/** Values that tell a shader about the pipeline, and that the driver may later replace by constants. */
import { Unsupported } from "../../core/program.js";
import type { Convention, Recognition } from "../../lower/convention.js";
import { inlinedValue } from "../common/listing.js";

interface Switch {
  intrinsic: string;
  /** The value under which a shader does what the API's shader did, and the words for that case. */
  neutral: number;
  assumption: string;
}

const SWITCHES: Switch[] = [
  { intrinsic: "load_shader_output_pan", neutral: 7, assumption: "one run writes the position and the varyings" },
  { intrinsic: "load_noperspective_varyings_pan", neutral: 0, assumption: "no varying is noperspective" },
  { intrinsic: "load_multisampled_pan", neutral: -1, assumption: "the framebuffer is multisampled" },
];

function conventionFor({ intrinsic, neutral, assumption }: Switch): Convention<number | "unknown"> {
  return {
    name: intrinsic,

    recognise(before, after): Recognition<number | "unknown"> | undefined {
      const [was, is] = [before.operations.has(intrinsic), after.operations.has(intrinsic)];
      if (was === is) return undefined;
      if (is) return { after: neutral, assumption };
      const value = inlinedValue(before, after, intrinsic);
      if (value === undefined) return { before: "unknown" };
      return { before: value, assumption: `this variant only runs when ${intrinsic} gives ${value}` };
    },

    intrinsic({ e }, value, call, next) {
      if (call.name !== intrinsic) return next(call);
      if (value === "unknown") throw new Unsupported(`intrinsic ${intrinsic}`);
      return [e.int(value, call.def.bits)];
    },
  };
}

export const SPECIALISATIONS = SWITCHES.map(conventionFor);
