import { defineConfig } from "vitest/config";
import { WORKER_FLAGS } from "./src/series/tuning.js";
import { importsFromBuild } from "./test/build.js";

export default defineConfig({
  plugins: [importsFromBuild],
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/build.ts"],
    // The build is made once, so a rerun would test old code.
    watch: false,
    setupFiles: ["test/setup.ts"],
    server: { deps: { external: [/\/\.test-build\//] } },
    // Nothing is timed, so these only stop a hang, and must hold on a loaded machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    poolOptions: {
      forks: {
        execArgv: WORKER_FLAGS,
        // Loading and warming up the checker for every file would take a third of the run.
        isolate: false,
      },
    },
  },
});
