import { defineConfig } from "vitest/config";

// Packing, cloning and installing take minutes, and need the registry.
export default defineConfig({
  test: { include: ["test/install/*.install.ts"], testTimeout: 1_200_000, hookTimeout: 1_800_000 },
});
