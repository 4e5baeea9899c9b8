import { downloadEngine, engineAddress } from "./engine/download.ts";

/** Has the service worker keep a copy of the site. It is handed the engine, which would otherwise be downloaded twice. */
export async function keepOffline(): Promise<void> {
  const { packed } = await downloadEngine();
  if (!(await caches.match(engineAddress))) {
    const cache = await caches.open(`hornbill ${new URL(".", location.href).href} download`);
    await cache.put(engineAddress, new Response(packed));
  }
  await navigator.serviceWorker.register("./sw.js");
}
