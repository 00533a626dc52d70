import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Nothing is timed, so these only stop a hang, and must hold on a loaded machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
