// The service worker: it caches one complete version of the site, for offline use.
// `publish` puts two lists before this script. FILES has a digest of each file, by its path.
// ON_DEMAND has the paths that are cached only once they have been opened or requested.

const NETWORK_TIMEOUT_MS = 1500; // before the cached copy is used
const RETRY_DELAY_MS = 30000; // after a timeout, the cache is used first for this long

const root = new URL(".", location).href;
const CACHE_NAME = `riskclust ${root}`;
const isContentAddressed = (path) => /^(python|live|assets)\//.test(path); // so it never changes
const getCacheKey = (path) => root + path + (isContentAddressed(path) ? "" : `?${FILES[path]}`);
let slowUntil = 0;

const NOT_CACHED_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>No network</title><body style="max-width: 32em; margin: auto; padding: 1em; font: 1.1rem/1.5 system-ui">
<h1>This needs a network</h1>
<p>Slides and notebooks are kept on this device once you have opened them. To keep them all, use the
button at the foot of the home page when you next have a network.</p>
<p>The lessons and practice work now. <a href="${root}index.html">Go to the home page</a>.</p>`;

async function getCachedUrls() {
  return (await (await caches.open(CACHE_NAME)).keys()).map(({ url }) => url);
}

async function findUncached(paths) {
  const cachedUrls = new Set(await getCachedUrls());
  return paths.filter((path) => !cachedUrls.has(new URL(getCacheKey(path)).href));
}

async function fetchIntoCache(path) {
  const response = await fetch(root + path, { cache: isContentAddressed(path) ? "default" : "no-cache" });
  if (!response.ok) throw new Error(`${path} is missing`);
  await storeResponse(path, response);
}

// Only files that changed are fetched. If any fails, the previous version stays in use. An on-demand
// file is fetched if an earlier version of it is cached.
async function installVersion() {
  const cachedUrls = new Set((await getCachedUrls()).map((url) => url.split("?")[0]));
  const isRequired = (path) => !ON_DEMAND.includes(path) || cachedUrls.has(root + path);
  await Promise.all((await findUncached(Object.keys(FILES).filter(isRequired))).map(fetchIntoCache));
  await skipWaiting();
}

// The action is "cache" or "count". The reply is the number of on-demand files still not cached.
async function handleMessage({ data: action, ports: [port] }) {
  if (action === "cache") await Promise.allSettled((await findUncached(ON_DEMAND)).map(fetchIntoCache));
  port.postMessage((await findUncached(ON_DEMAND)).length);
}

async function storeResponse(path, response) {
  // A new Response, since a page cannot be served from one that was redirected.
  const headers = { "Content-Type": response.headers.get("Content-Type") };
  await (await caches.open(CACHE_NAME)).put(getCacheKey(path), new Response(response.body, { headers }));
}

async function dropOlderVersions() {
  const cache = await caches.open(CACHE_NAME);
  const current = new Set(Object.keys(FILES).map(getCacheKey));
  for (const request of await cache.keys()) {
    // A snapshot, which start.js makes, lasts as long as the Python beside it.
    if (!current.has(request.url.replace(/snapshot$/, "wasm.bin"))) await cache.delete(request);
  }
  await clients.claim();
}

// A page comes from the network if it can, so that a newly published site shows at once.
async function buildResponse(event, path) {
  const cached = await caches.match(getCacheKey(path), { cacheName: CACHE_NAME });
  if (cached && (isContentAddressed(path) || Date.now() < slowUntil)) return cached;
  const networkResponse = fetch(event.request, { cache: "no-cache" });
  if (!cached) {
    const headers = { "Content-Type": "text/html" };
    const response = await networkResponse.catch(() =>
      event.request.mode === "navigate" ? new Response(NOT_CACHED_PAGE, { status: 503, headers }) : Response.error(),
    );
    if (response.ok) event.waitUntil(storeResponse(path, response.clone()));
    return response;
  }
  let timer;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, NETWORK_TIMEOUT_MS)));
  timeout.then(() => (slowUntil = Date.now() + RETRY_DELAY_MS));
  const response = await Promise.race([networkResponse, timeout]).catch(() => null);
  clearTimeout(timer);
  return response && response.status < 400 ? response : cached;
}

addEventListener("install", (event) => event.waitUntil(installVersion()));
addEventListener("activate", (event) => event.waitUntil(dropOlderVersions()));
addEventListener("message", (event) => event.waitUntil(handleMessage(event)));
addEventListener("fetch", (event) => {
  const url = event.request.url.split(/[?#]/)[0];
  if (event.request.method !== "GET" || !url.startsWith(root)) return;
  const requestedPath = url.slice(root.length) || "index.html";
  const path = [requestedPath, `${requestedPath}.html`].find((name) => Object.hasOwn(FILES, name));
  if (path) event.respondWith(buildResponse(event, path));
});
