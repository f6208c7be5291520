// Opens the lesson that was last read, and keeps each lesson's scroll position. A position is the
// cell at the top of the window, and the number of its pixels that are above the window.

export const RUN_ALL_COMMANDS = ["notebook:run-all-cells", "notebook:restart-run-all"];
const FIRST_LESSON = "00_start_here.ipynb";
const WORKSPACE_ID = "riskclust-positions";
const STATE_KEY = "riskclust-study:places";

/** The notebooks that stay at their position while outputs come and go. */
export const pinnedNotebooks = new WeakSet();

// Not JupyterLab's `scrollToCell`, which also selects the cell and takes the focus.
export const scrollToCell = (notebook, cell, alignment) =>
  notebook.scrollToItem(notebook.widgets.indexOf(cell), alignment).catch(() => {});

const getTop = (widget) => widget.node.getBoundingClientRect().top;
const getOffset = (cell) => getTop(cell.parent) - getTop(cell);

// JupyterLab renders cells gradually, and a notebook scrolls past the last one.
function findTopCell(notebook) {
  const rendered = notebook.widgets.filter((cell) => cell.parent && cell.node.offsetHeight);
  return rendered.find((cell) => getOffset(cell) < cell.node.offsetHeight - 30) ?? rendered.at(-1);
}

// Stores `last`, the path of the lesson last read, and `tops` and `offsets` by path. They have a
// workspace of their own, because JupyterLab gives a second browser tab an empty one.
function createStore(workspaces, stateDatabase) {
  const pendingUpdates = new Map();
  let writing = Promise.resolve();

  async function fetchState() {
    const { data } = await workspaces.fetch(WORKSPACE_ID);
    const stored = data[STATE_KEY] ?? (await stateDatabase.fetch(STATE_KEY)); // from an older release
    return { last: FIRST_LESSON, tops: {}, offsets: {}, ...stored };
  }

  // The state is fetched again for each write, as another tab may have changed it.
  async function writeUpdates() {
    if (!pendingUpdates.size) return;
    const state = await fetchState();
    pendingUpdates.forEach((update) => update(state));
    pendingUpdates.clear();
    await workspaces.save(WORKSPACE_ID, { data: { [STATE_KEY]: state }, metadata: { id: WORKSPACE_ID } });
  }

  return {
    read: () => writing.then(fetchState),
    /** Queue `update(state)`, in place of any queued update with the same `key`. */
    write(key, update) {
      pendingUpdates.delete(key);
      pendingUpdates.set(key, update);
      writing = writing.then(writeUpdates).catch(console.warn);
    },
  };
}

// Outputs arrive for as long as they take, so only the learner's input unpins the position.
async function trackPosition(panel, store, onRunAll) {
  const [state] = await Promise.all([store.read(), panel.revealed]);
  const { content: notebook, context } = panel;
  let [cellId, offset = 0] = [state.tops[context.path], state.offsets[context.path]];
  let isRestored = false;

  // A cell under a collapsed heading is replaced by that heading.
  function findCell() {
    const index = notebook.widgets.findIndex((cell) => cell.model.id === cellId);
    return notebook.widgets.slice(0, index + 1).findLast((cell) => !cell.isHidden);
  }

  function savePosition() {
    const cell = findTopCell(notebook);
    if (!cell || (cell.model.id === cellId && getOffset(cell) === offset)) return;
    [cellId, offset] = [cell.model.id, getOffset(cell)];
    store.write(context.path, (state) => {
      state.last = context.path;
      state.tops[context.path] = cellId;
      state.offsets[context.path] = offset;
    });
  }

  function restorePosition() {
    const cell = findCell();
    if (cell && !cell.node.offsetHeight) return scrollToCell(notebook, cell, "start"); // it is not yet rendered
    if (cell) {
      // A form is shorter until it has been run.
      const isInRange = offset < cell.node.offsetHeight || cell === notebook.widgets.at(-1);
      notebook.outerNode.scrollTop += Math.round((isInRange ? offset : 0) - getOffset(cell));
    } else notebook.outerNode.scrollTop = 0;
    isRestored = true;
  }

  function pinPosition() {
    notebook.mode = "command"; // or the next key would be typed into that cell
    notebook.activeCellIndex = Math.max(0, notebook.widgets.indexOf(findCell()));
    notebook.deselectAll();
    pinnedNotebooks.add(notebook);
    handleMove();
  }

  // Input before the position is restored would replace it with the top of the lesson.
  function unpinPosition() {
    if (isRestored) pinnedNotebooks.delete(notebook);
  }

  function handleMove() {
    if (!panel.isVisible || panel.isDisposed) return;
    if (pinnedNotebooks.has(notebook)) restorePosition();
    else savePosition();
  }

  notebook.outerNode.addEventListener("scroll", handleMove);
  new ResizeObserver(handleMove).observe(notebook.viewportNode);
  new IntersectionObserver(handleMove).observe(panel.node); // its tab comes to the front
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    notebook.node.addEventListener(type, unpinPosition, { capture: true, passive: true });
  }
  notebook.activeCellChanged.connect(unpinPosition); // by the toolbar, the contents or a search
  onRunAll(pinPosition);
  pinPosition();
}

export function createPlugins({ INotebookTracker, IStateDB }) {
  async function activate(app, tracker, stateDatabase) {
    const store = createStore(app.serviceManager.workspaces, stateDatabase);
    const initialState = store.read();

    tracker.widgetAdded.connect((_, panel) => {
      const onRunAll = (callback) =>
        app.commands.commandExecuted.connect((_, { id }) => {
          if (RUN_ALL_COMMANDS.includes(id) && panel === tracker.currentWidget) callback();
        }, panel);
      trackPosition(panel, store, onRunAll);
    });

    const hasPathInUrl = location.pathname.includes("/tree/");
    app.restored.then(async () => {
      const { last } = await initialState;
      tracker.currentChanged.connect((_, panel) => {
        if (panel) store.write(null, (state) => (state.last = panel.context.path));
      });
      if (hasPathInUrl) return;
      const exists = await app.serviceManager.contents.get(last, { content: false }).catch(() => false);
      if (exists || !tracker.size) app.commands.execute("docmanager:open", { path: exists ? last : FIRST_LESSON });
    });
  }

  return [{ id: "riskclust-study:position", autoStart: true, requires: [INotebookTracker, IStateDB], activate }];
}
