// The page's side of the worker: it queues requests, and replaces a worker that crashes or times out.

const CODE_TIMEOUT_SECONDS = 8; // for code that editor.py's shorter timeout cannot interrupt
const TIMEOUT_MESSAGE =
  `Your code was stopped after ${CODE_TIMEOUT_SECONDS} seconds. Does every loop end? ` +
  "Nothing that you typed is lost.";
const CRASH_MESSAGE = "Python stopped, and is starting again. Nothing that you typed is lost.";

export class PythonWorker {
  #queue = [];
  #current = null;
  #isReady = false;
  #worker;
  #timer;
  #listener;

  /** `listener` has the callbacks onLoading, onReady, onFailed and onStored. */
  constructor(listener) {
    this.#listener = listener;
    this.startWorker();
    // A page in the back/forward cache is frozen, and its worker might hold the store's lock.
    addEventListener("pagehide", () => this.#stopWorker());
    addEventListener("pageshow", ({ persisted }) => persisted && this.startWorker());
  }

  /** Return a promise of the reply to `request`. Requests from one `sender` are answered in order. */
  sendRequest(request, { sender, isUrgent = false } = {}) {
    return new Promise((resolve, reject) => {
      this.#queue.push({ request, sender, isUrgent, resolve, reject });
      this.#sendNextRequest();
    });
  }

  startWorker() {
    this.#stopWorker();
    this.#listener.onLoading(null);
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#handleMessage(data);
    worker.onerror = ({ message }) => worker.onmessage({ data: { crash: message ?? "" } });
    this.#worker = worker;
  }

  // A request in progress is queued again for the next worker.
  #stopWorker() {
    this.#worker?.terminate();
    this.#worker = null;
    this.#isReady = false;
    if (this.#current) this.#queue.unshift(this.#takeCurrentJob());
  }

  // A screen that the learner is using has priority over those that are only refreshing.
  #sendNextRequest() {
    if (!this.#isReady || this.#current || !this.#queue.length) return;
    const { sender } = this.#queue.find(({ isUrgent }) => isUrgent) ?? this.#queue[0];
    const index = this.#queue.findIndex((job) => job.sender === sender);
    [this.#current] = this.#queue.splice(index, 1);
    this.#worker.postMessage(JSON.stringify(this.#current.request));
  }

  #handleMessage(message) {
    if ("share" in message) {
      this.#listener.onLoading(message.share);
    } else if (message.ready) {
      this.#isReady = true;
      this.#listener.onReady();
    } else if (message.runningCode) {
      this.#timer = setTimeout(() => this.#restartWithError(TIMEOUT_MESSAGE), 1000 * CODE_TIMEOUT_SECONDS);
    } else if (message.reply) {
      this.#listener.onStored(!message.unsaved);
      this.#takeCurrentJob().resolve(message.reply);
    } else if (this.#isReady) {
      console.warn(message.crash);
      this.#restartWithError(CRASH_MESSAGE);
    } else {
      this.#stopWorker();
      this.#listener.onFailed(message.crash); // requests wait for another `startWorker`
    }
    this.#sendNextRequest();
  }

  #takeCurrentJob() {
    const job = this.#current;
    clearTimeout(this.#timer);
    this.#current = null;
    return job;
  }

  #restartWithError(message) {
    this.#takeCurrentJob()?.reject(new Error(message));
    this.startWorker();
  }
}
