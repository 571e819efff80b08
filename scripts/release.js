// Usage: release.js FILES SITE
//
// Lays a site out: the page's FILES go into a folder that is named after their contents, beside an
// index.html that points there and a service worker that knows them. No cache can then give a page
// the file of another release.

import { createHash } from "node:crypto";
import { cpSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";

import { build } from "esbuild";

const [source, site] = argv.slice(2);
const files = readdirSync(source, { recursive: true }).filter((file) => statSync(join(source, file)).isFile()).sort();
const template = readFileSync("index.html", "utf8");

const hash = createHash("sha256").update(template);
for (const file of files) hash.update(file).update(readFileSync(join(source, file)));
const folder = `release-${hash.digest("hex").slice(0, 12)}`;
const page = template.replaceAll('"release/', `"${folder}/`);

cpSync(source, join(site, folder), { recursive: true });
writeFileSync(join(site, "index.html"), page);
await build({
  entryPoints: ["www/service-worker.ts"],
  outdir: site,
  bundle: true,
  minify: true,
  define: { RELEASE: JSON.stringify({ folder, files, page }) },
});
