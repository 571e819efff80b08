// Starts the service worker, which keeps the site for use offline and notices new releases.

/** The folder of this page's release. Its URL also names the release's cache and lock. */
const release = new URL(".", import.meta.url).href;

/** `onUpdate` is called when a reload would bring another release. Nothing reloads by itself. */
export function workOffline(onUpdate: () => void): void {
  // Plain HTTP has no service workers, and a frame may be refused one. The page then needs the network.
  start(onUpdate).catch(() => undefined);
}

async function start(onUpdate: () => void): Promise<void> {
  const { serviceWorker, locks } = navigator;
  serviceWorker.onmessage = ({ data: latest }: MessageEvent<string>) => latest !== release && onUpdate();
  // The files of a release are kept for as long as a page holds its lock.
  locks.request(release, { mode: "shared" }, () => new Promise(() => undefined)).catch(() => undefined);

  const registration = await serviceWorker.register("service-worker.js");
  const lookForUpdate = (): void => void registration.update().catch(() => undefined);
  addEventListener("online", lookForUpdate);
  addEventListener("visibilitychange", () => document.hidden || lookForUpdate());

  // A link may have needed a compiler before there was a service worker to see it.
  const worker = registration.installing ?? registration.waiting ?? registration.active;
  const report = (list: PerformanceObserverEntryList): void =>
    (registration.active ?? worker)?.postMessage(list.getEntries().map((entry) => entry.name));
  new PerformanceObserver(report).observe({ type: "resource", buffered: true });
}
