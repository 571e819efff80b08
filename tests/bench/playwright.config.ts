import { defineConfig } from "@playwright/test";

import tests from "../browser/playwright.config";

export default defineConfig({
  ...tests,
  projects: undefined,
  fullyParallel: false,
  use: { ...tests.use, actionTimeout: 120_000 },
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 120_000 },
  reporter: "./reporter.ts",
});
