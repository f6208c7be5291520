// Fits each slide to its frame, then starts reveal.js.
const FONT_SIZES = [34, 31, 28, 26]; // pixels on the 1280 x 720 frame; never smaller
const LARGE_FONT_SIZE = 38;

function isWithinFrame(slide) {
  const boxes = slide.querySelectorAll(".body, .words");
  const isTooTall = boxes[0].scrollHeight > boxes[0].clientHeight + 1;
  return !isTooTall && [...boxes].every((box) => box.scrollWidth <= box.clientWidth + 2);
}

function setFontSize(slide, size) {
  slide.querySelector(".body").style.fontSize = `${size}px`;
}

function shrinkToFit(slide) {
  return FONT_SIZES.some((size) => {
    setFontSize(slide, size);
    return isWithinFrame(slide);
  });
}

// Sets LARGE_FONT_SIZE. Returns whether the slide has no pictures, and fits with no extra wrapping.
function growToFit(slide) {
  const passages = [...slide.querySelectorAll(".passage")];
  const measureHeightInEms = (size) => {
    setFontSize(slide, size);
    return passages.reduce((sum, passage) => sum + passage.offsetHeight, 0) / size;
  };
  const wraps = measureHeightInEms(FONT_SIZES[0]) + 0.5 < measureHeightInEms(LARGE_FONT_SIZE);
  return !wraps && !slide.querySelector(".pictures") && isWithinFrame(slide);
}

// Moves the last paragraph, table or formula of `slide` to the top of `continuation`.
function moveLastBlock(slide, continuation) {
  const passage = [...slide.querySelectorAll(".passage")].at(-1);
  const block = passage.lastElementChild;
  const moved = passage.cloneNode(false);
  moved.append(block);
  continuation.querySelector(".words").prepend(moved);
  if (!passage.children.length) passage.remove();
}

// Moves the overflow of a generated slide to a new slide. Returns that, or null if it has one block.
function splitSlide(slide) {
  const countBlocks = () => slide.querySelectorAll(".passage > *, .pictures").length;
  const endsWithColon = () => /:\s*$/.test(slide.querySelector(".body").textContent);
  if (countBlocks() < 2) return null;
  const continuation = slide.cloneNode(true);
  const body = continuation.querySelector(".body");
  body.className = "body column";
  body.innerHTML = '<div class="words"></div>';
  slide.dataset.timing = continuation.dataset.timing = Math.round(slide.dataset.timing / 2);
  slide.after(continuation);
  setFontSize(slide, FONT_SIZES.at(-2));
  do moveLastBlock(slide, continuation);
  while (countBlocks() > 1 && (!isWithinFrame(slide) || endsWithColon()));
  body.querySelector(".passage").classList.remove("fragment");
  return continuation;
}

function fitSlide(slide, allowContinuation) {
  if (growToFit(slide) || shrinkToFit(slide)) return;
  const continuation = allowContinuation && splitSlide(slide);
  if (!shrinkToFit(slide)) console.warn(`Overfull slide: ${slide.querySelector("h2").textContent}`);
  if (continuation) fitSlide(continuation, allowContinuation);
}

// Makes each line of an aligned formula, after the first, a separate fragment.
function revealByLine(passage) {
  let click = Number(passage.dataset.fragmentIndex);
  for (const formula of passage.querySelectorAll(".katex-display")) {
    if (!formula.querySelector("annotation").textContent.trim().startsWith("\\begin{aligned}")) continue;
    const columns = [...formula.querySelector(".mtable").children].map((column) => [
      ...(column.querySelector(".vlist")?.children ?? []),
    ]);
    for (let line = 1; line < columns[0].length; line++) {
      click++;
      for (const cell of columns.flatMap((cells) => cells[line] ?? [])) {
        cell.classList.add("fragment");
        cell.dataset.fragmentIndex = click;
      }
    }
  }
}

// For printing, copies `slide` once per picture, with the passages that are visible at that click.
function addPagePerPicture(slide) {
  const getClickIndex = (part) => Number(part.dataset.fragmentIndex);
  for (const next of [...slide.querySelectorAll(".picture")].slice(1)) {
    const page = slide.cloneNode(true);
    for (const part of page.querySelectorAll(".passage, .picture")) {
      if (getClickIndex(part) < getClickIndex(next)) continue;
      if (part.matches(".picture")) part.remove();
      else part.style.visibility = "hidden";
    }
    slide.before(page);
  }
}

async function startDeck() {
  const deck = document.querySelector(".reveal");
  deck.classList.add("measuring");
  deck.getBoundingClientRect(); // forces a layout, which starts loading the fonts
  await document.fonts.ready;
  for (const slide of deck.querySelectorAll("section:has(.body)")) {
    fitSlide(slide, deck.classList.contains("flowing"));
  }
  deck.classList.remove("measuring");
  deck.querySelectorAll(".passage").forEach(revealByLine);
  deck.querySelectorAll("footer").forEach((footer, index, all) => {
    footer.dataset.place = `${index + 2} / ${all.length + 1}`;
  });
  if (/print-pdf/.test(location.search)) deck.querySelectorAll("section").forEach(addPagePerPicture);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    hash: true,
    controlsTutorial: false,
    transition: "none",
    defaultTiming: 60, // turns on the pacing clock in the speaker's window
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: [RevealNotes],
  });
}

startDeck();
