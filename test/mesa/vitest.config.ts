import { defineConfig } from "vitest/config";

const HOUR = 3_600_000;

export default defineConfig({
  test: { include: ["test/mesa/*.mesa.ts"], fileParallelism: false, testTimeout: HOUR, hookTimeout: HOUR },
});
