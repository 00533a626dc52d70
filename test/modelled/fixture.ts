import { loadModelledSeries, type Compiled } from "../../src/index.js";
import { scratch } from "../cli/nir.js";

/** A shader that reads `%0` and `%1` from uniforms, runs the given lines, and writes `%9`. */
export function shaderOf(lines: string, type = "uint", shape = "32") {
  return `shader: MESA_SHADER_FRAGMENT
decl_var uniform INTERP_MODE_NONE none ${type} x (0, 0, 0)
decl_var uniform INTERP_MODE_NONE none ${type} y (1, 1, 0)
decl_var shader_out INTERP_MODE_NONE none ${type} z (FRAG_RESULT_DATA0.${shape === "32" ? "x" : "xy"}, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:
    32 %20 = deref_var &x (uniform ${type})
    ${shape} %0 = @load_deref (%20) (access=none)
    32 %21 = deref_var &y (uniform ${type})
    ${shape} %1 = @load_deref (%21) (access=none)
    ${lines.replaceAll("; ", "\n    ")}
    32 %22 = deref_var &z (shader_out ${type})
    @store_deref (%22, %9) (wrmask=${shape === "32" ? "x" : "xy"}, access=none)
    block b1:
}
`;
}

export const SUBTRACT = shaderOf("32 %9 = isub %0, %1");

/** The commits start on line 9. */
export const PREAMBLE = `format: 1
stages:
  opt: { rules: [] }
targets:
  gpu:
    shaders: ["*.nir"]
    pipeline: [opt]
commits:
`;

export function folderOf(yaml: string, files = {}) {
  return scratch({ "series.yaml": yaml, "shaders/a.nir": SUBTRACT, ...files })(".");
}

export const seriesOf = (commits: string, files = {}) => loadModelledSeries(folderOf(PREAMBLE + commits, files));

/** A commit that moves the stage `opt` to a new version. */
export const commit = (subject: string, version: string) =>
  `  - subject: ${subject}\n    stages: { opt: ${version} }\n    declares: preserves\n`;

export async function outputOf(series, revision: number) {
  return (await series.revision(revision)).shaders.get("gpu/a") as Compiled;
}
