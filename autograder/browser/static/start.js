// Starts Python in the worker. The first start leaves a snapshot of Python's memory in the cache,
// from which every later page starts in a fraction of the time.
import layout from "./layout.js"; // which `publish` writes

const resolveUrl = (path) => new URL(path, import.meta.url).href;
const CACHE_NAME = `riskclust ${resolveUrl("../../")}`; // shared with offline.js
const PYTHON_URL = resolveUrl(layout.python);
const SNAPSHOT_URL = `${PYTHON_URL}snapshot`;
const fetchFromNetwork = fetch.bind(self);

/** Return Pyodide and the module `session.py`. `onProgress` receives the fraction downloaded. */
export async function startPython(onProgress) {
  // There is no cache on a plain http host, nor in some private windows.
  const cache = await self.caches?.open(CACHE_NAME).catch(() => null);
  const scripts = Promise.all([import(`${PYTHON_URL}pyodide.js`), import(`${PYTHON_URL}pyodide.asm.js`)]);
  const [[{ loadPyodide }, emscripten], files, snapshot] = await Promise.all([
    scripts,
    downloadFiles(cache, onProgress),
    cache?.match(SNAPSHOT_URL).then((cached) => cached?.arrayBuffer()).catch(() => null),
  ]);

  // Pyodide fetches its parts by name, and gets them from here.
  const parts = { "pyodide.asm.wasm": "wasm.bin", "python_stdlib.zip": "stdlib.bin" };
  self.fetch = async (url) => {
    const packed = files[PYTHON_URL + parts[String(url).split("/").pop()]];
    const body = packed.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(body, { headers: { "Content-Type": "application/wasm" } });
  };

  async function loadRuntime(memory) {
    const pyodide = await loadPyodide({
      indexURL: PYTHON_URL,
      lockFileContents: await files[`${PYTHON_URL}lock.json`].text(),
      stdout() {},
      ...(memory ? { _loadSnapshot: memory } : { _makeSnapshot: true }),
      async createPyodideModule(settings) {
        const module = await emscripten.default(settings);
        if (memory) module.growMemory(memory.byteLength); // Pyodide does not make room for it
        return module;
      },
    });
    const loadBundle = async (loader, url) => {
      pyodide.FS.writeFile("/tmp/bundle", new Uint8Array(await files[url].arrayBuffer()));
      return pyodide.runPython(`import bundles; bundles.${loader}("/tmp/bundle")`);
    };
    if (!memory) {
      await loadBundle("load_libraries", `${PYTHON_URL}libraries.bin`);
      storeInCache(cache, SNAPSHOT_URL, pyodide.makeMemorySnapshot());
    }
    return { pyodide, session: await loadBundle("load_course", resolveUrl("course.bin")) };
  }

  if (!snapshot) return loadRuntime();
  return loadRuntime(snapshot).catch((error) => {
    console.warn("Starting afresh, as the snapshot cannot be used.", error);
    return loadRuntime();
  });
}

/** Return each file of the layout as a Blob, by URL. */
async function downloadFiles(cache, onProgress) {
  const totalBytes = Object.values(layout.sizes).reduce((sum, size) => sum + size);
  let receivedBytes = 0;

  async function fetchFile(url, size) {
    const cached = await cache?.match(url);
    if (cached) {
      receivedBytes += size;
      return cached.blob();
    }
    const response = await fetchFromNetwork(url);
    if (!response.ok) throw new Error(`${url} is missing (${response.status})`);
    const chunks = [];
    const reader = response.body.getReader();
    for (let chunk; (chunk = (await reader.read()).value); ) {
      chunks.push(chunk);
      receivedBytes += chunk.length;
      onProgress(receivedBytes / totalBytes);
    }
    const blob = new Blob(chunks);
    // A truncated response, or a captive portal's page, must not be cached as the file.
    if (blob.size !== size) throw new Error(`${url} has ${blob.size} bytes; expected ${size}`);
    storeInCache(cache, url, blob);
    return blob;
  }

  const fetchEntry = async ([path, size]) => [resolveUrl(path), await fetchFile(resolveUrl(path), size)];
  const entries = Object.entries(layout.sizes).map(fetchEntry);
  return Object.fromEntries(await Promise.all(entries));
}

/** Errors are ignored, since a full cache only makes the next start slower. */
function storeInCache(cache, url, body) {
  cache?.put(url, new Response(body)).catch(() => {});
}
