// Runs Python off the page's thread. It is sent one request at a time, and answers each only once
// the progress file is stored, so the page can terminate it at any moment and lose nothing.
import { startPython } from "./start.js";
import { updateFile } from "./store.js";

const PROGRESS_FILE = "progress.sqlite";
let pyodide, session;
let hasUnsavedChanges = false;

async function startSession() {
  const started = await startPython((share) => postMessage({ share }));
  pyodide = started.pyodide;
  session = started.session.BrowserSession(`/home/pyodide/${PROGRESS_FILE}`);
  onmessage = ({ data }) => handleRequest(data).then((result) => postMessage(result), reportCrash);
  postMessage({ ready: true });
}

async function handleRequest(request) {
  let reply, runsCode;
  await runInTransaction(() => {
    runsCode = session.can_run_code(request);
    if (!runsCode) reply = session.handle_request(request);
  });
  // A learner's code runs outside the transaction, since WebKit cannot end a worker that loops in
  // WebAssembly, and that worker would never release the lock.
  if (runsCode) {
    postMessage({ runningCode: true });
    reply = session.handle_request(request);
    hasUnsavedChanges = true;
    await runInTransaction(() => {});
  }
  return { reply: JSON.parse(reply), unsaved: hasUnsavedChanges };
}

/** Run `callback` on the latest progress file, and store the result if the browser allows it. */
async function runInTransaction(callback) {
  let isDone, crash;
  try {
    await updateFile(PROGRESS_FILE, (stored = new Uint8Array()) => {
      try {
        const bytes = pyodide.toPy(stored);
        session.sync_from_storage(bytes, hasUnsavedChanges);
        bytes.destroy();
        callback();
        isDone = true;
        const changed = session.export_changes();
        const copy = changed?.toJs();
        changed?.destroy();
        return copy;
      } catch (error) {
        crash = error;
      }
    });
    hasUnsavedChanges = false;
  } catch {
    hasUnsavedChanges = true; // continue in memory, and retry on the next request
  }
  if (crash) throw crash;
  if (!isDone) callback();
}

function reportCrash(error) {
  postMessage({ crash: String(error?.message ?? error) });
}

startSession().catch(reportCrash);
