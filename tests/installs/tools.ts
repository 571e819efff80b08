// What the tests of the package, the installs and the manual share.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { test as base } from "@playwright/test";
import { context } from "esbuild";

export const root = fileURLToPath(new URL("../..", import.meta.url));
/** The command, as `cargo test` has built it. */
export const command = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/spvlab");

export const examplePath = (name: string): string => join(root, `www/examples/${name}.spvasm`);

/** Runs a bash script that must succeed, and gives what it prints. */
export function shell(folder: string, script: string, variables: Record<string, string> = {}): string {
  const env = { ...process.env, ROOT: root, ...variables };
  return execFileSync("bash", ["-euo", "pipefail", "-c", script], { cwd: folder, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export function codeBlocks(page: string, language: string): string[] {
  const blocks = readFileSync(join(root, page), "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

export interface Server {
  origin: string;
  stop: () => Promise<void>;
}

export const test = base.extend<{ folder: string; server: Server }>({
  /** An empty folder outside the checkout. */
  // eslint-disable-next-line no-empty-pattern
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "spvlab-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  /** A plain file server for `folder`. */
  server: async ({ folder }, use) => {
    const server = await context({});
    const { port } = await server.serve({ host: "127.0.0.1", servedir: folder, port: 0 });
    await use({ origin: `http://127.0.0.1:${port}`, stop: () => server.dispose() });
    await server.dispose();
  },
});
