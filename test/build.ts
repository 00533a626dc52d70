// Tests run the source as plain JavaScript. Through a loader it is slower to run, and much slower to start in a new process.
import { existsSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import type { Plugin } from "vite";
import { bundle } from "../scripts/bundle.js";

const ROOT = path.resolve(import.meta.dirname, "..");
const SOURCE = path.join(ROOT, "src");
/** Beside `src`, since the program finds its assets from there. */
const BUILT = path.join(ROOT, ".test-build");

/** Vitest calls this before a run. */
export async function setup(): Promise<void> {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/**/*.ts"],
    outbase: SOURCE,
    outdir: BUILT,
    format: "esm",
    target: "node20",
  });
  await bundle(BUILT);
}

/** Sends a test's imports of `src` to the build. */
export const importsFromBuild: Plugin = {
  name: "imports-from-build",
  enforce: "pre",
  resolveId(id, importer) {
    if (!importer || !id.startsWith(".")) return undefined;
    const file = path.resolve(path.dirname(importer), id).replace(/\.js$/, ".ts");
    const isSource = file.startsWith(SOURCE + path.sep) && existsSync(file);
    return isSource ? path.join(BUILT, path.relative(SOURCE, file).replace(/\.ts$/, ".js")) : undefined;
  },
};
