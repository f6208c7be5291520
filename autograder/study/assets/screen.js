// Displays the views that screen.py renders, and sends the learner's actions back, over any transport.

const REPLY_TIMEOUT_MS = 4000; // before `timeoutMessage` is displayed
const TYPING_DEBOUNCE_MS = 250;
const DOUBLE_TAP_MS = 400;
const STORING_ACTIONS = ["type", "check"]; // the actions whose fields Python stores
const INDENT = "    ";
const INPUT_SELECTOR = ":is(input, textarea, select)[name]";
const DRAFT_INPUT_SELECTOR = `${INPUT_SELECTOR}:not([data-action])`;

// Typed text is buffered here until Python has stored it, so that neither a dead kernel nor a closed
// tab loses it.
const unsentFields = {
  fallback: new Map(),
  get(page) {
    try {
      return this.fallback.get(page) ?? JSON.parse(localStorage.getItem(`riskclust/${page}`)) ?? {};
    } catch {
      return {};
    }
  },
  set(page, fields) {
    try {
      if (Object.keys(fields).length) localStorage.setItem(`riskclust/${page}`, JSON.stringify(fields));
      else localStorage.removeItem(`riskclust/${page}`);
      this.fallback.delete(page);
    } catch {
      this.fallback.set(page, fields);
    }
  },
  acknowledge(page, fields) {
    const entries = Object.entries(this.get(page));
    const newer = entries.filter(([name, texts]) => !isEqual(texts, fields[name]));
    this.set(page, Object.fromEntries(newer));
  },
};

const isEqual = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const isCheckable = (input) => input.matches("[type=radio], [type=checkbox]");

/**
 * Display a screen in `element`.
 * view: its initial view. send(message): returns a promise of the next view, in the order sent.
 * onLink(anchor): called on each link to a lesson. timeoutMessage: displayed if no reply comes.
 * scope: a prefix for the keys of unsent text. Windows with the same scope share that text.
 */
export function mountScreen(element, { view, send, onLink = () => {}, timeoutMessage = "", scope = "" }) {
  element.innerHTML = `<div class="rc"><p class="rc-trouble" role="alert"></p><div></div>
    <div class="rc-notice" popover="manual" hidden><p role="alert"></p>
    <button type="button" class="rc-button">Close</button></div></div>`;
  const root = element.firstChild;
  const [errorElement, body, notice] = root.children;
  const renderedHtml = new WeakMap();
  let page, latestMessage, debounceTimer, replyTimer, pendingAction, initialFields, storedFields;

  // Rendering

  function setHtml(target, html) {
    if (!target || renderedHtml.get(target) === html) return;
    renderedHtml.set(target, html);
    target.innerHTML = html;
    target.querySelectorAll("a[data-lesson]").forEach((anchor) => onLink(anchor));
  }

  function renderView(next) {
    const focused = body.contains(document.activeElement) ? document.activeElement : null;
    const focusedPart = focused?.closest("[data-part]");
    const { page: html, ...parts } = next.parts;
    if (page !== next.page) renderedHtml.delete(body);
    const isNewPage = renderedHtml.get(body) !== html;
    page = next.page;
    setHtml(body, html);
    for (const [name, part] of Object.entries(parts)) {
      setHtml(body.querySelector(`[data-part="${name}"]`), part);
    }
    if (isNewPage) initialFields = readFields(DRAFT_INPUT_SELECTOR);
    storedFields = next.typed;
    writeFields({ ...next.typed, ...unsentFields.get(scope + page) });
    if (errorElement.textContent !== next.trouble) errorElement.textContent = next.trouble;
    if (focused && !focused.isConnected) restoreFocus(focused, focusedPart, isNewPage);
    const question = body.querySelector("[data-focus]"); // focused once, for screen readers
    if (focused) question?.focus();
    question?.removeAttribute("data-focus");
    updateScrollableFocus();
    updateClock();
    if (!debounceTimer) sendUnsentFields();
  }

  // On a new page, focus its title. Otherwise focus the element that replaced `old`, or the
  // `data-successor` in the same part.
  function restoreFocus(old, part, isNewPage) {
    const candidates = [...body.querySelectorAll(old.localName)].filter(
      (candidate) => candidate.name === old.name && candidate.dataset.action === old.dataset.action,
    );
    const replacement = old.matches("select")
      ? candidates[0]
      : !isNewPage && candidates.find(({ value }) => value === old.value);
    const successor = !isNewPage && part?.querySelector("[data-successor]");
    const next = replacement || successor || body.querySelector(".rc-title");
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
  }

  // Make each overflowing table or formula focusable, so that the keyboard can scroll it.
  function updateScrollableFocus() {
    for (const block of body.querySelectorAll(".rc-text, .rc-text table, .rc-scroll, pre, .math")) {
      if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
      else block.removeAttribute("tabindex");
    }
  }

  // The notice is a popover, so it is visible at any scroll position.
  function showNotice(text) {
    notice.hidden = !text;
    if (notice.isConnected) notice.togglePopover?.(Boolean(text));
    notice.firstChild.textContent = text;
  }

  // Returns whether the clock is at zero. Only Python ends an exam, so the caller then refreshes.
  function updateClock() {
    const clock = body.querySelector("[data-deadline]");
    if (!clock) return false;
    const secondsLeft = Math.max(0, Math.ceil(clock.dataset.deadline - Date.now() / 1000));
    clock.textContent = `${Math.floor(secondsLeft / 60)}:${String(secondsLeft % 60).padStart(2, "0")} left`;
    clock.classList.toggle("rc-late", secondsLeft < 300);
    return secondsLeft === 0;
  }

  // Inputs

  function readFields(selector) {
    const fields = {};
    for (const input of body.querySelectorAll(selector)) {
      fields[input.name] ??= [];
      if (!isCheckable(input) || input.checked) fields[input.name].push(input.value);
    }
    return fields;
  }

  // A question's inputs are stored with any action, and must not replace another tab's newer text.
  function omitUnedited(fields) {
    const baseline = { ...initialFields, ...storedFields };
    const edited = unsentFields.get(scope + page);
    const isEdited = ([name, texts]) => name in edited || !isEqual(texts, baseline[name] ?? []);
    return Object.fromEntries(Object.entries(fields).filter(isEdited));
  }

  function writeFields(fields) {
    const lastIndexByName = {};
    for (const input of body.querySelectorAll(DRAFT_INPUT_SELECTOR)) {
      const texts = fields[input.name];
      if (!texts) continue;
      const index = (lastIndexByName[input.name] ?? -1) + 1;
      lastIndexByName[input.name] = index;
      const text = texts[index] ?? "";
      if (isCheckable(input)) input.checked = texts.includes(input.value);
      else if (input.value !== text) input.value = text;
    }
  }

  // Messages to Python

  async function postAction(action, value, fields) {
    const message = { action, value, fields, page };
    latestMessage = message;
    if (action !== "refresh" && timeoutMessage) {
      replyTimer ??= setTimeout(() => showNotice(timeoutMessage), REPLY_TIMEOUT_MS);
    }
    let reply;
    try {
      reply = await send(message);
    } catch (error) {
      reply = { error: error.message };
    }
    if (STORING_ACTIONS.includes(action) && !reply.error) unsentFields.acknowledge(scope + message.page, fields);
    if (reply.file) downloadFile(reply.file);
    if (reply.error || notice.firstChild.textContent === timeoutMessage) showNotice(reply.error ?? "");
    if (message !== latestMessage) return; // a newer request is pending
    clearTimeout(replyTimer);
    latestMessage = replyTimer = pendingAction = root.ariaBusy = null;
    if (reply.error) return;
    renderView(reply);
    // On a phone, a button's result is often outside the viewport.
    body.querySelector(`[data-result-of="${action}"]:not(:empty)`)?.scrollIntoView({ block: "nearest" });
  }

  function cancelDebounce() {
    clearTimeout(debounceTimer);
    debounceTimer = null;
  }

  function sendUnsentFields() {
    cancelDebounce();
    const fields = unsentFields.get(scope + page);
    if (Object.keys(fields).length) postAction("type", "", fields);
  }

  function sendAction(action, value = "") {
    const allFields = readFields(INPUT_SELECTOR);
    const fields = body.querySelector("[data-draft]") ? omitUnedited(allFields) : allFields;
    if (isEqual(pendingAction, [action, value, fields])) return; // pressed again before the reply
    pendingAction = [action, value, fields];
    root.ariaBusy = "true";
    showNotice("");
    if (STORING_ACTIONS.includes(action)) cancelDebounce();
    else sendUnsentFields();
    postAction(action, value, fields);
  }

  function refreshView() {
    if (!latestMessage && !debounceTimer) postAction("refresh", "", {});
  }

  function uploadFile(input) {
    const reader = new FileReader();
    reader.onload = () => sendAction(input.dataset.action, reader.result.split(",")[1] ?? "");
    reader.onerror = () => showNotice(`That file cannot be read. ${reader.error.message}`);
    if (input.files[0]?.size > Number(input.dataset.limit)) showNotice("That is too large for a progress file.");
    else if (input.files[0]) reader.readAsDataURL(input.files[0]);
    input.value = "";
  }

  // Event listeners

  root.addEventListener("input", ({ target }) => {
    if (!target.matches(DRAFT_INPUT_SELECTOR)) return;
    const texts = readFields(DRAFT_INPUT_SELECTOR)[target.name];
    unsentFields.set(scope + page, { ...unsentFields.get(scope + page), [target.name]: texts });
    clearTimeout(debounceTimer);
    if (isCheckable(target) || target.matches("select")) sendUnsentFields();
    else debounceTimer = setTimeout(sendUnsentFields, TYPING_DEBOUNCE_MS);
  });

  root.addEventListener("change", ({ target }) => {
    if (target.type === "file") uploadFile(target);
    else if (target.dataset.action) sendAction(target.dataset.action, target.value);
  });

  // The second half of a double click would hit the view that the first one opened.
  let lastPress = null;
  root.addEventListener("click", (event) => {
    const { target, detail, timeStamp, clientX: x, clientY: y } = event;
    const isTap = event.pointerType !== "mouse" && detail && lastPress;
    const isQuickRepeat = isTap && timeStamp - lastPress.timeStamp < DOUBLE_TAP_MS;
    if (lastPress && (detail > 1 || (isQuickRepeat && Math.hypot(x - lastPress.x, y - lastPress.y) < 20))) {
      return event.preventDefault();
    }
    const button = target.closest("button[data-action]");
    lastPress = button && { timeStamp, x, y };
    button?.focus({ preventScroll: true }); // Safari does not, and `restoreFocus` needs it
    if (button) sendAction(button.dataset.action, button.value);
    else if (target.closest(".rc-notice button")) showNotice("");
    else if (target.matches(".rc-code")) target.dataset.editing = "";
  });

  root.addEventListener("submit", (event) => event.preventDefault());
  root.addEventListener("focusout", ({ target }) => delete target.dataset?.editing);

  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    // Otherwise JupyterLab would handle Enter, and shortcuts such as D D (delete the cell).
    if (!(key === "s" && (event.ctrlKey || event.metaKey))) event.stopPropagation();
    if (event.isComposing) return;
    const hasModifier = event.ctrlKey || event.metaKey || event.shiftKey;
    if (key === "Enter" && event.repeat && !target.matches("textarea")) {
      event.preventDefault();
    } else if (key === "Enter" && target.form && target.matches(hasModifier ? INPUT_SELECTOR : "input")) {
      event.preventDefault();
      sendAction(target.form.dataset.submit, target.form.dataset.value);
    } else if (target.matches(".rc-code") && handleEditorKey(target, event)) {
      event.preventDefault();
    } else if (key === "Escape") {
      root.closest(".jp-Cell")?.focus();
    }
  });

  const clockTimer = setInterval(() => updateClock() && refreshView(), 1000);
  const resizeObserver = new ResizeObserver(updateScrollableFocus);
  const intersectionObserver = new IntersectionObserver((entries) => {
    if (entries.at(-1).isIntersecting && body.querySelector("[data-live]")) refreshView();
  });
  const onVisibilityChange = () => (document.hidden ? sendUnsentFields() : refreshView());
  resizeObserver.observe(root);
  intersectionObserver.observe(root);
  document.addEventListener("visibilitychange", onVisibilityChange);

  renderView(view);
  refreshView();
  return {
    sendAction,
    showNotice,
    refreshView,
    destroy() {
      sendUnsentFields();
      clearTimeout(replyTimer);
      clearInterval(clockTimer);
      resizeObserver.disconnect();
      intersectionObserver.disconnect();
      document.removeEventListener("visibilitychange", onVisibilityChange);
    },
  };
}

/** Have the browser save the `file` of a view. */
export function downloadFile({ name, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The code editor's keys. Tab indents only once the learner has typed or clicked there, and until
// Escape, so that the keyboard can always pass through. Returns whether the key was used.
function handleEditorKey(input, { key, shiftKey }) {
  const isEditing = "editing" in input.dataset;
  if (key === "Escape") delete input.dataset.editing;
  else if (key.length === 1 || key === "Enter") input.dataset.editing = "";
  const line = input.value.slice(0, input.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0];
  const isCollapsed = input.selectionStart === input.selectionEnd;
  if (key === "Enter") {
    insertText(input, `\n${indent}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
  } else if (key === "Tab" && isEditing && isCollapsed && !shiftKey) {
    insertText(input, INDENT);
  } else if (key === "Backspace" && isCollapsed && line && line === indent) {
    input.selectionStart -= line.length % INDENT.length || INDENT.length;
    return false;
  } else {
    return key === "Escape" && isEditing;
  }
  return true;
}

// execCommand is the only way to change a textarea that the browser's undo history records.
function insertText(input, text) {
  input.ownerDocument.execCommand("insertText", false, text);
}
