// Plays an explorer's frames in place of its still picture. It computes nothing;
// riskclust/display/explore/recording.py documents the recording's format.
(() => {
  const script = document.currentScript;
  const output = script.parentElement;
  const aside = output.querySelector(".aside");
  if (location.protocol === "file:") return;

  function createElement(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  // Each factory returns a control's elements, and accessors for the index of its current stop.
  const CONTROL_FACTORIES = {
    range(name, id) {
      const input = createElement("input", { type: "range", id });
      const readout = createElement("b");
      readout.setAttribute("aria-hidden", "true"); // aria-valuetext announces it
      return {
        row: [createElement("label", { htmlFor: id }, name), readout, input],
        getIndex: () => Number(input.value),
        setIndex(index, labels) {
          input.max = labels.length - 1;
          input.value = index;
          readout.textContent = labels[index].replace(/^-/, "−");
          input.setAttribute("aria-valuetext", readout.textContent);
        },
      };
    },
    select(name, id) {
      const select = createElement("select", { id });
      return {
        row: [createElement("label", { htmlFor: id }, name), select],
        getIndex: () => select.selectedIndex,
        setIndex(index, labels) {
          if (labels.join() !== [...select.options].map((option) => option.label).join()) {
            select.replaceChildren(...labels.map((label) => new Option(label)));
          }
          select.selectedIndex = index;
        },
      };
    },
    checkbox(name) {
      const input = createElement("input", { type: "checkbox" });
      return {
        row: [createElement("label", {}, input, name)],
        getIndex: () => Number(input.checked),
        setIndex: (index) => (input.checked = index > 0),
      };
    },
  };

  function mountPlayer({ controls, buttons, opening, stops, frames }) {
    const figure = output.querySelector("figure");
    figure.className = ""; // removes "wide", so it is as wide as the controls
    const image = figure.querySelector("img");
    const textPanel = createElement("div", { className: "working" });
    const liveRegion = createElement("p", { className: "spoken" });
    liveRegion.setAttribute("role", "status");
    const parseSetting = (key) => key.split(",").map(Number);
    let setting = [];

    const inputs = controls.map(({ kind, name }, i) => {
      const input = CONTROL_FACTORIES[kind](name, `${script.dataset.frames}-${i}`);
      const box = createElement("div", { className: kind }, ...input.row);
      box.addEventListener("input", () => {
        const nextSetting = setting.map((index, j) => (j > i && controls[j].rewinds ? 0 : index));
        nextSetting[i] = input.getIndex();
        changeSetting(nextSetting);
      });
      return { ...input, box };
    });
    const buttonElements = buttons.map((name, i) =>
      createElement("button", {
        type: "button",
        className: "button",
        textContent: name,
        onclick: () => changeSetting(parseSetting(frames.buttons[setting][i])),
      }),
    );

    function renderFrame(requested) {
      setting = [];
      inputs.forEach((input, i) => {
        const labels = stops[setting];
        setting.push(Math.min(requested[i], labels.length - 1));
        input.setIndex(setting[i], labels);
      });
      image.src = `data:image/svg+xml,${encodeURIComponent(frames.svg[setting])}`;
      image.alt = frames.alt[setting];
      textPanel.innerHTML = frames.html[setting];
      textPanel.style.minHeight = `${textPanel.offsetHeight}px`; // avoids layout shifts
      // A `disabled` button would lose the keyboard focus.
      buttonElements.forEach((button, i) =>
        button.setAttribute("aria-disabled", frames.buttons[setting][i] === String(setting)),
      );
    }

    function changeSetting(requested) {
      renderFrame(requested);
      liveRegion.textContent = image.alt;
      pageState.set(script.dataset.frames, { setting, height: textPanel.offsetHeight, width: innerWidth });
    }

    const panel = createElement("div", { className: "controls" }, ...inputs.map(({ box }) => box));
    if (buttons.length) panel.append(createElement("div", { className: "buttons" }, ...buttonElements));
    const player = createElement("div", { className: "explorer" }, panel, figure, textPanel, liveRegion);
    player.setAttribute("role", "group");
    player.setAttribute("aria-label", "Explorer");
    aside.replaceWith(player);
    const saved = pageState.get(script.dataset.frames); // see position.js
    if (saved?.width === innerWidth) textPanel.style.minHeight = `${saved.height}px`;
    renderFrame(saved?.setting.length === controls.length ? saved.setting : parseSetting(opening));
  }

  async function loadRecording() {
    aside.textContent = "Loading the controls…";
    try {
      const { ok, status, body } = await fetch(script.dataset.frames);
      if (!ok) throw new Error(`error ${status}`);
      mountPlayer(await new Response(body.pipeThrough(new DecompressionStream("gzip"))).json());
    } catch (error) {
      aside.replaceChildren(
        `This is a still picture: its controls did not load (${error.message}). `,
        createElement("button", { className: "button", textContent: "Try again", onclick: loadRecording }),
      );
    }
  }

  loadRecording();
})();
