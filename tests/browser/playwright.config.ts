import { execSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim();
const site = "target/browser-site";

export default defineConfig({
  outputDir: "../../test-results",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    // Each test starts afresh, and most end before optimized wasm would repay its compilation.
    launchOptions: { executablePath: chromium, args: ["--js-flags=--wasm-tiering-budget=400000000 --wasm-lazy-validation"] },
    // A service worker would answer requests before a test could see or replace them.
    serviceWorkers: "block",
  },
  projects: [
    { name: "chromium" },
    { name: "firefox", testDir: "../firefox" },
    { name: "package", testDir: "../package" },
    { name: "installs", testDir: "../installs", timeout: 1_800_000 },
  ],
  // The site is served from a sub-path, where only relative URLs work, and on any free port.
  webServer: {
    cwd: "../..",
    command: `rm -rf ${site} && mkdir -p ${site}/sub && cp -R dist ${site}/sub/path && npm run serve -- --folder ${site}`,
    wait: { stdout: /(?<spvlab_origin>http:\/\/127\.0\.0\.1:\d+)/ },
  },
});
