// Keeps a copy of the site, so that it works offline.
//
// Each build has a cache of its own. A new build's worker waits until no tab uses the old one, and only
// then deletes the old cache: a tab that is open may still need a script that the server no longer has.
// The page itself is asked of the server first, so a reload shows a new build without that wait.

export {};
declare const self: ServiceWorkerGlobalScope;
/** Filled in by tools/plugins.ts. The files in assets/ have a hash of their contents in their names. */
declare const BUILD: { version: string; assets: string[] };

const { version, assets } = BUILD;
const { scope } = self.registration;
/** Several copies of the playground may share a host, and so its caches. src/offline.ts uses this prefix too. */
const PREFIX = `hornbill ${scope} `;
const PATIENCE = 3000;

async function install(): Promise<void> {
  const cache = await caches.open(PREFIX + version);
  const copies = assets.map(async (asset) => {
    const held = await caches.match(asset);
    await (held ? cache.put(asset, held) : cache.add(new Request(asset, { cache: "force-cache" })));
  });
  await Promise.all(copies);
  const fetched = await fetch("index.html", { cache: "no-cache" });
  if (!fetched.ok) throw new Error(`The server answered ${fetched.status} for index.html.`);
  // Some servers redirect index.html to its folder, and a browser will not navigate to a response that was redirected.
  await cache.put("index.html", new Response(fetched.body, fetched));
}

async function activate(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(PREFIX) && name !== PREFIX + version) await caches.delete(name);
  await self.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const held = await caches.match("index.html", { cacheName: PREFIX + version });
  if (!held) return fetch(request);
  const fresh = fetch(request, { cache: "no-cache" }).then(
    (response) => (response.status < 400 ? response : held),
    () => held,
  );
  return Promise.race([fresh, new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE, held))]);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/[?#].*/, "");
  if (address === scope || address === `${scope}index.html`) event.respondWith(page(request));
  else if (address.startsWith(`${scope}assets/`))
    event.respondWith(caches.match(address).then((held) => held ?? fetch(request)));
});
