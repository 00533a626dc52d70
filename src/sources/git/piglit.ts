import { existsSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import which from "which";
import type { GitSettings } from "./settings.js";

/** The folder that holds piglit's `bin/shader_runner`. */
export function findPiglit({ piglit }: GitSettings): string | undefined {
  const onPath = which.sync("shader_runner", { nothrow: true });
  const candidates = piglit
    ? [piglit]
    : [
        process.env.PIGLIT_BUILD_DIR,
        onPath && path.join(onPath, "../.."),
        ...globSync(["lib*/piglit", "lib/*/piglit", "local/lib*/piglit"], {
          cwd: "/usr",
          absolute: true,
          onlyDirectories: true,
          expandDirectories: false,
          deep: 3,
        }).sort(),
      ];
  const found = candidates.find((folder) => folder && existsSync(path.join(folder, "bin/shader_runner")));
  return found ? path.resolve(found) : undefined;
}

export function isSkipped(output: Buffer): boolean {
  return output.includes('PIGLIT: {"result": "skip"');
}

function requirementsOf(test: string): string {
  return /^\[require\]([^]*?)(?=^\[|$(?![^]))/m.exec(test)?.[1] ?? "";
}

/** piglit has a runner for each API. */
export function runnerFor(test: string): string {
  const [, major, minor] = /^GL(?:SL)? ES >= (\d)\.?(\d*)/m.exec(requirementsOf(test)) ?? [];
  return major === undefined ? "shader_runner" : `shader_runner_gles${Number(`${major}.${minor}`) < 3 ? 2 : 3}`;
}

/** Mesa offers a stage by its extension, whatever the version. */
const STAGE_EXTENSIONS = [
  [/^\[compute shader/m, "GL_ARB_compute_shader"],
  [/^\[tessellation /m, "GL_ARB_tessellation_shader"],
] as const;

/** Makes a driver claim what a test requires. A compiler often takes more than its driver can run in full. */
export function claiming(test: string): NodeJS.ProcessEnv {
  const required = requirementsOf(test).match(/^GL_[A-Z\d]+_[a-z\d]\w*(?=\s*$)/gm) ?? [];
  const stages = STAGE_EXTENSIONS.filter(([section]) => section.test(test)).map(([, extension]) => extension);
  const extensions = [...required, ...stages].map((name) => `+${name}`);
  return {
    MESA_GL_VERSION_OVERRIDE: "4.6",
    MESA_GLES_VERSION_OVERRIDE: "3.2",
    MESA_GLSL_VERSION_OVERRIDE: "460",
    MESA_EXTENSION_OVERRIDE: [...extensions, process.env.MESA_EXTENSION_OVERRIDE ?? ""].join(" ").trim(),
  };
}
