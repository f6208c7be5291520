
// Restores the scroll position and the explorers after a reload, Back, or a link that ends in
// #resume. A browser restores a pixel offset, which is wrong here: forms and explorers change
// height after the page has loaded. So a position is a block of the page and an offset into it.
const pageState = (() => {
  const resumeKey = `riskclust-position/${location.pathname.replace(/\.html$/, "")}`;
  const getEntryKey = () => `riskclust-position/${history.state.entryId}`;
  let state = {};

  // sessionStorage has a state for each history entry, and localStorage the page's latest.
  function load() {
    const isResuming = location.hash === "#resume";
    state = {};
    try {
      if (!history.state?.entryId) {
        const url = isResuming ? location.pathname : undefined;
        history.replaceState({ entryId: Math.random() }, "", url);
      }
      if (isResuming) sessionStorage.setItem(getEntryKey(), localStorage.getItem(resumeKey));
      state = JSON.parse(sessionStorage.getItem(getEntryKey())) ?? {};
      if (state.position) localStorage.setItem(resumeKey, JSON.stringify(state));
      history.scrollRestoration = "manual";
    } catch {
      // Without storage, the browser's own restoration applies.
    }
  }

  function set(name, value) {
    state[name] = value;
    try {
      sessionStorage.setItem(getEntryKey(), JSON.stringify(state));
      localStorage.setItem(resumeKey, JSON.stringify(state));
    } catch {
      // The state then lasts only as long as the page.
    }
  }

  load();
  return { load, set, get: (name) => state[name] };
})();

{
  const root = document.documentElement;
  const blocks = [...document.querySelectorAll("main > :not(article), article > *")];
  const getTop = (element) => element.getBoundingClientRect().top;
  let anchor = null; // the element and offset to hold until the reader scrolls
  let expectedScrollY = scrollY;

  // The index counts from the last heading, so an edit to another section does not change it.
  function savePosition() {
    const index = blocks.findLastIndex((block, i) => !i || (block.offsetHeight && getTop(block) <= 0));
    const headingIndex = blocks.findLastIndex((block, i) => !i || (i <= index && block.id));
    const [heading, offset] = [blocks[headingIndex].id, -getTop(blocks[index])];
    pageState.set("position", { heading, index: index - headingIndex, offset, width: innerWidth });
  }

  function findAnchor() {
    const position = pageState.get("position");
    if (!position) {
      const element = document.querySelector(":target");
      return element && { element, offset: -parseFloat(getComputedStyle(root).scrollPaddingTop) };
    }
    const { heading, index, offset, width } = position;
    const headingIndex = blocks.findIndex((block) => block.id === heading);
    const element = headingIndex < 0 ? null : blocks[headingIndex + index];
    // A block that was hidden since, such as the Python, is replaced by the next visible one.
    const visible = element && blocks.slice(headingIndex + index).find((block) => block.offsetHeight);
    return visible && { element: visible, offset: visible === element && width === innerWidth ? offset : 0 };
  }

  function setAnchor(next) {
    anchor = next;
    root.style.overflowAnchor = anchor ? "none" : ""; // or the browser's adjustments would look like scrolling
    scrollToAnchor();
  }

  function scrollToAnchor() {
    if (anchor) scrollBy(0, getTop(anchor.element) + anchor.offset);
    expectedScrollY = scrollY;
  }

  function handleScroll() {
    const maxScrollY = root.scrollHeight - innerHeight; // a page that shrinks scrolls by itself
    if (Math.abs(scrollY - Math.min(expectedScrollY, maxScrollY)) <= 1) return;
    setAnchor(null);
    savePosition();
  }

  addEventListener("scroll", handleScroll);
  addEventListener("pagehide", () => anchor || !scrollY || savePosition());
  addEventListener("popstate", () => {
    pageState.load();
    setAnchor(pageState.get("position") ? findAnchor() : null);
    if (!anchor && !location.hash) scrollTo(0, 0);
  });
  new ResizeObserver(() => anchor && scrollToAnchor()).observe(document.body);
  setAnchor(findAnchor());
  addEventListener("load", () => anchor || pageState.get("position") || setAnchor(findAnchor()));
}
