// Keeps the site for use offline.
//
// A release lives in a folder that is named after its contents, so a URL never changes its meaning
// and pages of two releases can run side by side. Each folder has a cache, named by its URL, which
// also keeps two copies of the site on one origin apart. Only the page itself can go out of date.

declare const self: ServiceWorkerGlobalScope;
/** Defined by scripts/release.js. `files` are relative to `folder`, and `page` is index.html. */
declare const RELEASE: { folder: string; files: string[]; page: string };

const NETWORK_WAIT_MILLISECONDS = 2500;

const site = self.registration.scope;
const release = `${site}${RELEASE.folder}/`;

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
// A page reports what it has fetched.
self.addEventListener("message", (event) => event.waitUntil(keep(event.data)));
self.addEventListener("fetch", (event) => {
  const { url, method, mode } = event.request;
  if (method !== "GET") return;
  const [address] = url.split(/[?#]/);
  const folder = releaseOf(url);
  if (folder) event.respondWith(serveFile(event, folder));
  else if (mode === "navigate" && (address === site || address === `${site}index.html`)) {
    event.respondWith(servePage(event.request));
  }
});

/** If any file is missing, this fails and the earlier release stays in charge. */
async function install(): Promise<void> {
  const used = await Promise.all((await releases()).map(async (name) => (await caches.open(name)).keys()));
  await keep(used.flat().map((request) => request.url));
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  await self.clients.claim();
  for (const page of await self.clients.matchAll()) page.postMessage(release);
  for (const name of await releases()) {
    if (name !== release) await navigator.locks.request(name, { ifAvailable: true }, (lock) => lock && caches.delete(name));
  }
}

/** Fills this release's cache. A compiler is left out unless one of its files has been used. */
async function keep(used: string[]): Promise<void> {
  const compilers = new Set([undefined, ...used.map(compilerOf)]);
  const cache = await caches.open(release);
  const held = new Set((await cache.keys()).map((request) => request.url));
  const urls = RELEASE.files.map((file) => release + file);
  await cache.addAll(urls.filter((url) => compilers.has(compilerOf(url)) && !held.has(url)));
}

async function serveFile(event: FetchEvent, folder: string): Promise<Response> {
  const kept = await caches.match(event.request, { cacheName: folder, ignoreVary: true }).catch(() => undefined);
  if (kept) return kept;
  const response = await fetch(event.request);
  if (response.status === 200) {
    const copy = response.clone();
    event.waitUntil(caches.open(folder).then((cache) => cache.put(event.request, copy)));
  }
  return response;
}

/** The server's page, which may be of a newer release, or else this release's. */
async function servePage(request: Request): Promise<Response> {
  const latest = fetch(request, { cache: "no-cache" }).catch(() => undefined);
  const wait = new Promise<undefined>((resolve) => setTimeout(resolve, NETWORK_WAIT_MILLISECONDS));
  const response = await Promise.race([latest, wait]);
  if (response && response.status < 500) return response;
  return new Response(RELEASE.page, { headers: { "Content-Type": "text/html; charset=utf-8" } });
}

async function releases(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name === releaseOf(name));
}

function releaseOf(url: string): string | undefined {
  const folder = url.startsWith(site) && /^release-[0-9a-f]+\//.exec(url.slice(site.length));
  return folder ? site + folder[0] : undefined;
}

function compilerOf(url: string): string | undefined {
  return /\/release-[0-9a-f]+\/sources\/(\w+)\//.exec(url)?.[1];
}

export {};
