// Joins the modules of the command line and its workers into a few files. Loading them singly is most of a small check.
import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import { build } from "esbuild";

const ROOT = path.resolve(import.meta.dirname, "..");
const SOURCE = path.join(ROOT, "src");
/** Like the chunks, each lies one folder deep in the build. */
const ENTRY_POINTS = ["src/cli/main.ts", "src/series/worker.ts"];

/** A module finds assets and workers from its own place in the build, so it keeps that as its URL. */
const ownUrls = {
  name: "own-urls",
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path: file }) => {
      const place = path.posix.join("..", ...path.relative(SOURCE, file).replace(/ts$/, "js").split(path.sep));
      const source = await readFile(file, "utf8");
      const url = `new URL(${JSON.stringify(place)}, import.meta.url).href`;
      return { contents: source.replaceAll("import.meta.url", url), loader: "ts" };
    });
  },
};

/** Replaces the entry points in a folder that holds all of `src`, built module by module. */
export async function bundle(outdir) {
  await rm(path.join(outdir, "chunks"), { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ENTRY_POINTS,
    outbase: SOURCE,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    plugins: [ownUrls],
  });
}

if (process.argv[1] === import.meta.filename) await bundle(path.join(ROOT, "dist"));
