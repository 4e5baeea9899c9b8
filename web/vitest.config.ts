import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. They are far above what a busy machine needs.
export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 60_000 } },
  },
});
