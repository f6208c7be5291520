
// Fits what is wider than the screen: a printout is wrapped, and a table or formula is shrunk. What
// is still too wide scrolls sideways, and takes the focus so that the keyboard can scroll it.
{
  const MIN_FONT_SIZE = 10; // pixels
  const SCROLLERS = "main :is(.table, .katex-display, pre, .rc-text table, .rc div.math, .rc-scroll)";
  const originalTexts = new WeakMap();
  const isOverflowing = (box) => box.scrollWidth > box.clientWidth;
  let frameId;

  // Continues a matrix's columns below, with the row names repeated, as R does in a narrow console.
  // Columns are right-aligned, so each ends where its name does in the first line.
  function wrapMatrix(lines, maxLength) {
    const ends = [...lines[0].matchAll(/\S(?= |$)/g)].map(({ index }) => index + 1);
    const isGap = (index) => lines.every((line) => line[index] === " ");
    const nameEnd = [...Array(ends[0]).keys()].findLast(isGap);
    if (nameEnd === undefined || !ends.slice(0, -1).every(isGap)) return lines;
    const names = lines.map((line) => line.slice(0, nameEnd));
    const wrapped = [];
    for (let start = nameEnd; start < ends.at(-1); ) {
      const remaining = ends.filter((end) => end > start);
      const end = remaining.findLast((end) => nameEnd + end - start <= maxLength) ?? remaining[0];
      wrapped.push(...lines.map((line, row) => names[row] + line.slice(start, end)));
      start = end;
    }
    return wrapped;
  }

  // A matrix is an indented line and the lines of the same length that follow it.
  function wrapMatrices(text, maxLength) {
    const lines = text.split("\n");
    const wrapped = [];
    while (lines.length) {
      const { length } = lines[0];
      const isHeader = length > maxLength && /^ +\S.*\S$/.test(lines[0]);
      const rowCount = isHeader ? [...lines, ""].findIndex((line) => line.length !== length) : 1;
      const block = lines.splice(0, rowCount);
      wrapped.push(...(rowCount > 1 ? wrapMatrix(block, maxLength) : block));
    }
    return wrapped.join("\n");
  }

  function wrapPrintout(code) {
    const text = code.textContent;
    const longestLength = Math.max(...text.split("\n").map((line) => line.length));
    const textWidth = code.offsetWidth;
    originalTexts.set(code, text);
    code.style.cssText = "display: block; white-space: pre-wrap; text-indent: 0";
    code.textContent = wrapMatrices(text, Math.floor((longestLength * code.offsetWidth) / textWidth));
  }

  function shrinkToFit(box) {
    let size = parseFloat(getComputedStyle(box).fontSize);
    while (isOverflowing(box) && size > MIN_FONT_SIZE) {
      size = Math.max(MIN_FONT_SIZE, Math.min(size - 0.1, (size * box.clientWidth) / box.scrollWidth));
      box.style.fontSize = `${size}px`;
    }
  }

  function fitBox(box) {
    const code = box.querySelector(":scope > code:is(.language-text, :not([class]))");
    if (code) wrapPrintout(code);
    else shrinkToFit(box);
  }

  function resetBox(box) {
    const code = box.firstElementChild;
    box.style.removeProperty("font-size");
    if (!originalTexts.has(code)) return;
    code.textContent = originalTexts.get(code);
    code.removeAttribute("style");
    originalTexts.delete(code);
  }

  // A box is fitted again only when its width or the fonts change, to avoid layout shifts.
  let fittedWidths = new WeakMap();
  function fitAll() {
    const allBoxes = [...document.querySelectorAll(SCROLLERS)];
    const boxes = allBoxes.filter((box) => fittedWidths.get(box) !== box.clientWidth);
    boxes.forEach(resetBox);
    boxes.filter(isOverflowing).forEach(fitBox);
    for (const box of boxes) fittedWidths.set(box, box.clientWidth);
    const overflowing = new Set(boxes.filter(isOverflowing));
    for (const box of boxes) {
      if (overflowing.has(box)) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  }

  function scheduleFit() {
    cancelAnimationFrame(frameId);
    frameId = requestAnimationFrame(fitAll);
  }

  new MutationObserver(scheduleFit).observe(document.body, { childList: true, subtree: true });
  new ResizeObserver(scheduleFit).observe(document.body);
  document.fonts.addEventListener("loadingdone", () => {
    fittedWidths = new WeakMap();
    scheduleFit();
  });
  fitAll();
}
