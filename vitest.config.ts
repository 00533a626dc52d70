import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/setup.ts"],
    // Nothing is timed, so these only stop a hang, and must hold on a loaded machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    poolOptions: {
      forks: {
        // A command run in process may start checker workers, which inherit this and can then load the TypeScript source.
        execArgv: ["--import", pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href],
        // Loading and warming up the checker for every file would take a third of the run.
        isolate: false,
      },
    },
  },
});
