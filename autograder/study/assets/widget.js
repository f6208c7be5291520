// The transport for a Jupyter widget. widget.py puts it after screen.js, which defines `mountScreen`.

const TIMEOUT_MESSAGE =
  "Python has not answered, so your last action has not counted yet. What you typed is kept. " +
  "If this message stays, choose Run All Cells.";

function render({ model, el }) {
  const resolvers = new Map();
  const handleReply = ({ id, view }) => {
    resolvers.get(id)?.(view);
    resolvers.delete(id);
  };
  model.on("msg:custom", handleReply);

  // Sending throws once the kernel has restarted. The screen then times out.
  const send = (message) =>
    new Promise((resolve) => {
      const id = Math.random();
      resolvers.set(id, resolve);
      try {
        model.send({ id, message });
      } catch {}
    });

  // A link to a lesson opens it as a link in a Markdown cell would.
  async function handleLessonLink(anchor) {
    const { resolver, linkHandler } = model.widget_manager?.rendermime ?? {};
    if (!resolver || !linkHandler) return;
    const path = await resolver.resolveUrl(anchor.getAttribute("href"));
    linkHandler.handleLink(anchor, decodeURI(path));
  }

  const screen = mountScreen(el, {
    view: model.get("view"),
    send,
    onLink: handleLessonLink,
    timeoutMessage: TIMEOUT_MESSAGE,
  });
  // Another window, or another notebook in this one, may have changed the store.
  const refreshOnEntry = ({ relatedTarget }) => el.contains(relatedTarget) || screen.refreshView();
  el.addEventListener("focusin", refreshOnEntry);
  return () => {
    el.removeEventListener("focusin", refreshOnEntry);
    model.off("msg:custom", handleReply);
    screen.destroy();
  };
}

export default { render };
