// The status bar that reports Python's startup, and the storage warnings.

const ANNOUNCEMENT_DURATION_MS = 5000;
let state = { kind: "loading", text: "" };
let statusBar, timer;

/** Display the current state. Before this is called, state changes are only stored. */
export function attachToPage() {
  statusBar = document.getElementById("status");
  setState(state);
}

function setState(next) {
  state = next;
  clearTimeout(timer);
  document.documentElement.dataset.python = state.kind;
  if (!statusBar) return;
  const [label, bar, button] = statusBar.children;
  if (label.textContent !== state.text) label.textContent = state.text; // each change is read aloud
  bar.hidden = state.kind !== "loading";
  if (state.fraction) bar.value = state.fraction;
  else bar.removeAttribute("value");
  button.hidden = !state.retry;
  button.onclick = state.retry;
}

/** `fraction` is how much has been downloaded, or null if no download is needed. */
export function showLoading(fraction) {
  const isFetching = fraction && fraction < 1;
  const text = isFetching ? "Fetching the marker, once. You can read and type." : "Starting the marker…";
  setState({ kind: "loading", text, fraction });
}

export function showReady() {
  setState({ kind: "ready", text: "" });
}

export function showAnnouncement(text) {
  if (state.kind !== "ready") return;
  setState({ kind: "ready", text });
  timer = setTimeout(showReady, ANNOUNCEMENT_DURATION_MS);
}

export function showFailure(cause, retry) {
  console.warn(cause);
  const text = "The marker could not start. It needs a network the first time, and a recent browser.";
  setState({ kind: "failed", text, retry });
}

/** Safari deletes the storage of a site that is not installed after a week without a visit. */
export function showSafariWarning() {
  // A Mac has `standalone` from Safari 17. An iPad reports itself as a Mac, but has touch points.
  const { standalone, vendor, platform, maxTouchPoints } = navigator;
  const isSafariTab = standalone === false || (!standalone && /^Apple/.test(vendor) && /^Mac/.test(platform));
  if (isSafariTab) document.getElementById(maxTouchPoints ? "safari-ios" : "safari-mac").hidden = false;
}

export function setIsStored(isStored) {
  const warning = document.getElementById("unsaved");
  if (warning) warning.hidden = isStored;
}
