import { defineConfig } from "@playwright/test";

import tests from "../browser/playwright.config";

export default defineConfig({
  ...tests,
  projects: undefined,
  fullyParallel: false,
  // Without the flags of the tests, wasm is compiled as it is for a visitor.
  use: { ...tests.use, launchOptions: { ...tests.use?.launchOptions, args: [] }, actionTimeout: 120_000 },
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 120_000 },
  reporter: "./reporter.ts",
});
