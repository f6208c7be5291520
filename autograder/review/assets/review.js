// Mounts the marking screen and connects it to the server. input.js handles keys and clicks.

import { mountScreen } from "./screen.js";
import { InputQueue, focusInput, focusTitle } from "./input.js";

const SERVER_STOPPED_MESSAGE =
  "riskclust has stopped, so that was not kept. All that you decided before is safe. " +
  "Run riskclust review again to go on.";
const element = document.getElementById("screen");
const liveRegion = document.getElementById("spoken");
const elementStates = new Map(); // how each data-keep element was scrolled or opened
const inputQueue = new InputQueue(element);
let lastRequest = Promise.resolve();
let view, invalidInputName;

// The id survives a reload. It is in sessionStorage only between pages, so that a duplicated tab,
// which copies sessionStorage, gets an id of its own.
const windowId = sessionStorage.getItem("window") ?? crypto.randomUUID();
sessionStorage.removeItem("window");

async function postMessage(message) {
  const response = await fetch("./", {
    method: "POST",
    headers: { "X-XSRFToken": document.body.dataset.xsrf },
    body: JSON.stringify({ ...message, window: windowId }),
    keepalive: document.hidden || message.action === "close",
  }).catch(() => {
    throw new Error(SERVER_STOPPED_MESSAGE);
  });
  if (response.status === 403) throw new Error("Open the address that riskclust review printed.");
  if (!response.ok) throw new Error("That did not work. The terminal says why.");
  return response.json();
}

function sendMessage(message) {
  if (view.finished) return Promise.resolve(view);
  const reply = lastRequest.then(async () => {
    const next = await postMessage(message);
    await inputQueue.pointerReleased; // a redraw between mousedown and mouseup would lose the click
    if (message.action !== "type") setView(next);
    // Typing fetches no view, so the next action is checked against the version that was displayed.
    else if (message.page === view.page) view = { ...view, typed: { ...view.typed, ...message.fields } };
    return view;
  });
  lastRequest = reply.catch(() => inputQueue.clear());
  return reply;
}

function setView(next) {
  view = next;
  invalidInputName = next.invalid_box;
  if (next.trouble) inputQueue.clear(); // the queued keys were meant for the view after a success
  if (next.is_stale) inputQueue.suspend();
  liveRegion.textContent = next.said ?? "";
  // A reload comes back to the same item. This also removes the token from the URL.
  if (location.search || location.hash !== `#${next.page}`) history.replaceState(null, "", `./#${next.page}`);
}

function restoreState() {
  for (const pane of element.querySelectorAll("[data-keep]")) Object.assign(pane, elementStates.get(pane.dataset.keep));
  if (inputQueue.isBusy) return;
  element.querySelectorAll("main [aria-current]").forEach((row) => row.scrollIntoView({ block: "nearest" }));
  if (document.activeElement === document.body) focusTitle();
  if (invalidInputName) focusInput(element.querySelector(`[name="${invalidInputName}"]`));
  invalidInputName = "";
  inputQueue.resume(view.page);
}

function saveState({ target }) {
  const { scrollTop, scrollLeft, open } = target;
  if (target.dataset?.keep) elementStates.set(target.dataset.keep, { scrollTop, scrollLeft, open });
}

setView(
  await postMessage({ action: "refresh", page: location.hash.slice(1) }).catch((error) => {
    element.textContent = error.message;
    throw error;
  }),
);
const timeoutMessage = "Still working. With a large class, writing the files takes a while.";
const screen = mountScreen(element, { view, send: sendMessage, timeoutMessage, scope: `${windowId}/` });
inputQueue.attachListeners(screen);
new MutationObserver(restoreState).observe(element, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
restoreState();
document.addEventListener("scroll", saveState, true);
document.addEventListener("toggle", saveState, true);
addEventListener("pageshow", () => sessionStorage.removeItem("window"));
addEventListener("pagehide", () => {
  sessionStorage.setItem("window", windowId);
  if (!view.finished) postMessage({ action: "close" }).catch(() => {});
});
