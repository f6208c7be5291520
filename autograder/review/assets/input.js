// Maps each key to the control that has it as data-key. Input that arrives while a request is
// pending is queued and replayed in order, so its effect does not depend on the marker's speed.

const HANDLED_KEYS = /^(.|Escape|Backspace|Delete|Control\+z|(Shift\+)?(Enter|Tab|Arrow\w+))$/u;
const REACTION_TIME_MS = 400; // input sooner than this after a refusal was not a response to it
const CLICK_IGNORED_MESSAGE = "That click came before the next page was shown, so it decided nothing.";
const helpDialog = document.querySelector("dialog");

const isTextInput = (target) => target.matches("input, textarea");
const findControl = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
const insertText = (text) => document.execCommand("insertText", false, text);

/** Take the focus off every control, so that Enter means "next" and presses no button. */
export const focusTitle = () => document.querySelector(".rc-title")?.focus({ preventScroll: true });

/** Focus `input`, with the caret at the end of a textarea or the text of an input selected. */
export function focusInput(input) {
  input?.focus();
  input?.setSelectionRange(input.matches("input") ? 0 : input.value.length, input.value.length);
}

export class InputQueue {
  pointerReleased = Promise.resolve();
  #callbacks = [];
  #suspendedUntil = 0;
  #element;
  #screen;
  #page;

  constructor(element) {
    this.#element = element;
  }

  get isBusy() {
    return Boolean(this.#element.firstChild.ariaBusy);
  }

  attachListeners(screen) {
    this.#screen = screen;
    document.addEventListener("keydown", (event) => this.#onKey(event), true);
    document.addEventListener("paste", (event) => this.#onPaste(event), true);
    this.#element.addEventListener("mousedown", (event) => this.#onMouseDown(event));
    this.#element.addEventListener("click", (event) => this.#onClick(event), true);
    this.#element.addEventListener("click", ({ target, detail }) => detail && target.closest("button") && focusTitle());
  }

  clear() {
    this.#callbacks = [];
  }

  /** Ignore input until the marker has paused for REACTION_TIME_MS. */
  suspend() {
    this.#suspendedUntil = performance.now() + REACTION_TIME_MS;
  }

  /** Replay the queue on the newly rendered `page`, up to the next request. */
  resume(page) {
    this.#page = page;
    while (this.#callbacks.length && !this.isBusy) this.#callbacks.shift()();
  }

  #onKey(event) {
    const key = getKeyName(event);
    if (helpDialog.open || event.isComposing || !HANDLED_KEYS.test(key)) return;
    event.stopPropagation();
    // A key that is held down repeats only to type, or to move.
    const isHeld = event.repeat && !/Arrow|Tab/.test(key) && (key === "Enter" || !isTextInput(event.target));
    if (event.timeStamp < this.#suspendedUntil) this.suspend();
    else if (this.isBusy) event.repeat || this.#callbacks.push(() => this.#pressKey(key) || emulateDefault(key));
    else if (!isHeld && !this.#pressKey(key)) return;
    event.preventDefault();
  }

  #onPaste(event) {
    if (!this.isBusy) return;
    const text = event.clipboardData.getData("text/plain");
    this.#callbacks.push(() => insertText(text));
    event.preventDefault();
  }

  #onMouseDown(event) {
    if (event.button || !event.target.closest("button, summary")) return;
    event.preventDefault();
    if (!this.isBusy) focusTitle();
    this.pointerReleased = new Promise((resolve) => {
      for (const type of ["mouseup", "blur", "contextmenu"]) addEventListener(type, () => setTimeout(resolve), { once: true });
    });
  }

  #onClick(event) {
    const button = event.target.closest("button[data-action]");
    if (this.isBusy && isTextInput(event.target)) {
      this.#callbacks.push(() => focusInput(document.getElementsByName(event.target.name)[0]));
    }
    const isIgnored = event.detail > 1 || event.timeStamp < this.#suspendedUntil;
    if (!button || !(this.isBusy || isIgnored)) return;
    event.stopPropagation();
    if (isIgnored) return;
    const [page, { action }] = [this.#page, button.dataset];
    const isGlobal = action === "go" || button.closest("header");
    this.#callbacks.push(() => {
      if (isGlobal || page === this.#page) return this.#sendAction(action, button.value);
      this.clear();
      this.#screen.showNotice(CLICK_IGNORED_MESSAGE);
    });
  }

  #sendAction(action, value) {
    focusTitle();
    this.#screen.sendAction(action, value);
  }

  /** Return false if `key` is left to the browser's default action. */
  #pressKey(key) {
    if (helpDialog.open) return false;
    const focused = document.activeElement;
    if (isTextInput(focused)) {
      if (key === "Enter" && focused.form) this.#sendAction(focused.form.dataset.submit, focused.form.dataset.value);
      if (key === "Escape" || key === "Enter") return focusTitle() ?? true;
      // In a points input, a letter is still a shortcut.
      if (focused.inputMode !== "decimal" || !/^[a-z]$/i.test(key) || !findControl(key.toLowerCase())) return false;
    }
    if (key === "Enter" && focused.matches("button, summary, a")) return false;
    if (key.startsWith("Arrow") && focused.matches(".pane [tabindex='0']")) return false; // it scrolls
    if (key === "?") return helpDialog.showModal() ?? true;
    const pointsInput = /^[\d.,]$/.test(key) && findPointsInput(focused);
    const control = pointsInput || findControl(key.length === 1 ? key.toLowerCase() : key);
    if (!control) return false;
    if (isTextInput(control)) focusInput(control);
    else this.#sendAction(control.dataset.action, control.value);
    if (pointsInput) insertText(key);
    return true;
  }
}

/** Return the input in which a digit starts typing, if there is one. */
function findPointsInput(focused) {
  // In Reviews, Tab also stops on the evidence between two marks. A digit there is the next mark.
  const isBetweenMarks = focused.matches(".marked ~ *, .marked ~ * *");
  const isAfterFocus = (input) => focused.compareDocumentPosition(input) & Node.DOCUMENT_POSITION_FOLLOWING;
  if (isBetweenMarks) return [...document.querySelectorAll(".marked input")].find(isAfterFocus);
  return document.querySelector("[data-digits] input");
}

/** Return the name of a key with its modifiers. "Other+" marks a shortcut of the browser's own. */
function getKeyName({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const shift = shiftKey ? "Shift+" : "";
  if (key === "Enter" && (ctrlKey || metaKey)) return key;
  if ([...key].length > 1) return `${ctrlKey || metaKey || altKey ? "Other+" : shift}${key}`;
  if (altKey) return /[a-z\d]/i.test(key) ? `Other+${key}` : key; // a symbol is typed with AltGr or Option
  return ctrlKey || metaKey ? `Control+${shift}${key.toLowerCase()}` : key;
}

/** Do what the browser would have done for a queued `key` whose default action was prevented. */
function emulateDefault(key) {
  const focused = document.activeElement;
  if (helpDialog.open) {
    if (key === "Escape" || key === "Enter") helpDialog.close();
  } else if (key.endsWith("Tab")) {
    moveFocus(key === "Tab");
  } else if (!isTextInput(focused)) {
    if ((key === "Enter" || key === " ") && focused.matches("button, summary")) focused.click();
  } else if ([...key].length === 1) {
    insertText(key);
  } else if (/Arrow(Left|Right)/.test(key)) {
    getSelection().modify(key.startsWith("Shift") ? "extend" : "move", key.endsWith("Left") ? "left" : "right", "character");
  } else {
    const command = { Backspace: "delete", Delete: "forwardDelete", "Control+z": "undo" }[key];
    if (command) document.execCommand(command);
    else if (key === "Shift+Enter" && focused.matches("textarea")) insertText("\n");
  }
}

function moveFocus(isForward) {
  const focused = document.activeElement;
  const stops = [...document.querySelectorAll("button, input, textarea, summary, [tabindex]")].filter(
    (stop) => stop === focused || (stop.tabIndex >= 0 && stop.checkVisibility()),
  );
  const next = stops[stops.indexOf(focused) + (isForward ? 1 : -1)];
  if (next && isTextInput(next)) focusInput(next);
  else next?.focus();
}
