// Makes a page live: it starts Python, and mounts a screen in each element with `data-screen`.
import { PythonWorker } from "./python.js";
import { downloadFile, mountScreen } from "./screen.js";
import * as status from "./status.js";
import { updateFile } from "./store.js";

const CACHED_SCREEN_KINDS = ["check", "drill", "home"];
const PERSISTING_ACTIONS = ["check", "start", "load"];
const MAX_VIEW_LENGTH = 40_000;
let persistRequest;

const python = new PythonWorker({
  onLoading: status.showLoading,
  onStored: status.setIsStored,
  onFailed: (cause) => status.showFailure(cause, () => python.startWorker()),
  onReady() {
    status.showReady();
    enableOfflineUse();
  },
});

// Each screen's last view, displayed until Python is ready. The progress store is authoritative.
const viewCache = {
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(`riskclust-view/${name}`));
    } catch {
      return null;
    }
  },
  set(name, view) {
    const text = JSON.stringify(view);
    try {
      localStorage.removeItem(`riskclust-view/${name}`);
      if (view && text.length < MAX_VIEW_LENGTH) localStorage.setItem(`riskclust-view/${name}`, text);
    } catch {
      // The screen then starts blank.
    }
  },
};

function rewriteLessonLink(anchor) {
  anchor.href = `${anchor.dataset.lesson}.html${anchor.closest("[data-resume]") ? "#resume" : ""}`;
  anchor.removeAttribute("target");
}

async function activateScreen(element) {
  const screen = JSON.parse(element.dataset.screen);
  if (screen.kind === "link" && !readQuery(screen, element)) return;
  const name = [screen.kind, screen.exercise, screen.seed].join("/");
  const initialView = JSON.parse(element.querySelector("script")?.textContent ?? "null");
  if (["home", "progress"].includes(screen.kind)) status.showSafariWarning();

  function updateLinks({ address, button }) {
    if (address) element.querySelector(".share a").href = address;
    if (button) Object.assign(document.getElementById("go-on"), button);
    if (screen.kind !== "link") return;
    history.replaceState(history.state, "", address); // so that a reload stays on new numbers
    document.forms.picker.seed.value = new URLSearchParams(location.search).get("seed") ?? "";
  }

  async function send(message) {
    const isUrgent = message.action !== "refresh";
    // A full device may evict storage that is not persistent. Firefox prompts, so wait until there is work.
    if (PERSISTING_ACTIONS.includes(message.action)) persistRequest ??= navigator.storage?.persist?.();
    const view = await python.sendRequest({ screen, message }, { sender: element, isUrgent });
    if (view.error) return view;
    updateLinks(view);
    if (screen.kind === "home") viewCache.set("go-on", null);
    if (CACHED_SCREEN_KINDS.includes(screen.kind)) {
      viewCache.set(name, JSON.stringify(view) === JSON.stringify(initialView) ? null : view);
    }
    return view;
  }

  element.classList.add("waiting");
  const view =
    viewCache.get(name) ??
    initialView ??
    (await send({ action: "refresh" }).catch((error) => ({ error: error.message })));
  element.classList.remove("waiting");
  if (view.error) {
    element.querySelector(".mount").textContent = view.error;
    return;
  }
  updateLinks(view);
  if (screen.kind === "home") updateLinks(viewCache.get("go-on") ?? {});
  element.classList.add("mounted");
  const mounted = mountScreen(element.querySelector(".mount"), { view, send, onLink: rewriteLessonLink });
  addEventListener("focus", mounted.refreshView); // another window may have changed the store
}

// Sets the exercise and seed of `screen` from question.html's query. Returns whether they are valid.
function readQuery(screen, element) {
  const query = new URLSearchParams(location.search);
  const picker = document.forms.picker;
  screen.exercise = query.get("exercise")?.trim() ?? "";
  screen.seed = query.get("seed")?.trim() ?? "";
  picker.exercise.value = screen.exercise;
  picker.seed.value = screen.seed;
  let errorMessage = "";
  if (screen.exercise && !picker.exercise.value) {
    errorMessage = `There is no exercise “${screen.exercise}” on this site. Choose one below.`;
  } else if (!picker.seed.validity.valid) {
    errorMessage = `A version is a whole number, and this link has “${screen.seed}”.`;
  }
  element.querySelector(".mount").textContent = errorMessage;
  return screen.exercise && !errorMessage;
}

// With no storage, the Progress page would not know of this page's work.
async function saveToFile() {
  const { file } = await python.sendRequest({ screen: { kind: "progress" }, message: { action: "save" } });
  downloadFile(file);
}

// Called once Python is ready, so that its download has priority.
async function enableOfflineUse() {
  try {
    const hasController = navigator.serviceWorker.controller;
    const registration = await navigator.serviceWorker.register("offline.js");
    if (hasController) await registration.update().catch(() => {}); // it fails with no network
    await navigator.serviceWorker.ready;
    if (!hasController) status.showAnnouncement("Lessons and practice now work with no network.");
    offerOnDemandFiles(registration);
  } catch {
    document.documentElement.classList.add("online-only");
  }
}

// A worker that is being replaced lists the old files, and may stop before it answers a message.
async function getCurrentWorker(registration) {
  const replacement = registration.installing ?? registration.waiting;
  while (replacement && !["activated", "redundant"].includes(replacement.state)) {
    await new Promise((resolve) => replacement.addEventListener("statechange", resolve, { once: true }));
  }
  return registration.active;
}

// The home page says whether the slides and notebooks are cached, and has a button to cache them.
async function offerOnDemandFiles(registration) {
  const paragraph = document.getElementById("offline-files");
  if (!paragraph) return;
  const [message, button] = paragraph.children;

  async function syncOnDemandFiles(action) {
    const { port1, port2 } = new MessageChannel();
    (await getCurrentWorker(registration)).postMessage(action, [port2]);
    const { data: missingCount } = await new Promise((resolve) => (port1.onmessage = resolve));
    const failure = action === "cache" ? "The download stopped. " : "";
    message.textContent = missingCount
      ? `${failure}Slides and notebooks need a network until you have opened or kept them.`
      : "The slides and notebooks also work here with no network.";
    paragraph.hidden = button.disabled = false;
    button.hidden = !missingCount;
  }

  button.onclick = () => {
    button.disabled = true;
    message.textContent = "Downloading the slides and notebooks…";
    syncOnDemandFiles("cache");
  };
  syncOnDemandFiles("count");
}

if (document.readyState === "loading") {
  await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
}
status.attachToPage();
updateFile("probe", () => true).catch(() => status.setIsStored(false));
document.querySelector("#unsaved button").onclick = saveToFile;
document.querySelectorAll("[data-screen]").forEach(activateScreen);
const lesson = document.querySelector("[data-visit]")?.dataset.visit;
// The home page's button uses this until Python has started there and worked out the next lesson.
if (lesson && document.querySelector(".check")) {
  viewCache.set("go-on", { button: { href: `${lesson}.html#resume`, textContent: "Go on" } });
}
if (lesson) python.sendRequest({ visit: lesson }).catch(console.warn);
