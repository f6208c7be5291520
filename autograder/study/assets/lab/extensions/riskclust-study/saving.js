// Saves a notebook without losing an edit. If the file has changed on disk, as when a second tab
// has saved it, JupyterLab would ask which version to discard. This merges the two instead.
import { isUserCellId } from "./running.js";

const getSources = (cells) => new Map(cells.map(({ id, source }) => [id, [source].flat().join("")]));

// Applies to `sharedModel` the changes that took `baseSources` to `diskCells`. A cell that was
// edited on both sides is kept in both versions, and neither an edit nor the learner's own cell is deleted.
function mergeCells(sharedModel, baseSources, diskCells) {
  const findIndex = (id) => sharedModel.cells.findIndex((cell) => cell.id === id);
  const unmatched = new Set(sharedModel.cells);
  let index = 0;
  for (const diskCell of diskCells) {
    const source = [diskCell.source].flat().join("");
    // Before nbformat 4.5, a cell on disk has no id.
    const id = diskCell.id ?? [...unmatched].find((cell) => baseSources.get(cell.id) === source)?.id;
    const cell = sharedModel.cells[findIndex(id)];
    unmatched.delete(cell);
    if (cell) index = findIndex(id) + 1;
    if (source === baseSources.get(id) || source === cell?.source) continue;
    if (cell && cell.source === baseSources.get(id)) cell.source = source;
    else sharedModel.insertCell(index++, { ...diskCell, id: cell ? undefined : id });
  }
  for (const cell of unmatched) {
    const isDisposable = cell.source === baseSources.get(cell.id) && !isUserCellId(cell.id);
    if (isDisposable) sharedModel.deleteCell(findIndex(cell.id));
  }
}

function manageSaving(context, contents, documentManager) {
  const [save, revert, askUser] = [context.save, context.revert, context._raiseConflict].map((method) =>
    method?.bind(context),
  );
  const readSources = () => getSources(context.model.sharedModel.cells);
  let baseSources; // of the version last loaded or saved
  let savingSources;
  let queue = context.ready.then(() => (baseSources = readSources()));
  let pendingCount = 0;

  // If Ctrl+S overlapped an autosave, JupyterLab would take its own write for a change on disk.
  context.save = () => {
    pendingCount++;
    const saving = queue.then(async () => {
      savingSources = readSources();
      await save();
      baseSources = savingSources;
    });
    queue = saving.catch(() => {}).then(() => pendingCount--);
    return saving;
  };

  context.revert = async () => {
    await revert();
    baseSources = savingSources = readSources();
  };

  // JupyterLab has no public hook for a conflict. This private method returns the saved file's model.
  context._raiseConflict = async (...parameters) => {
    const disk = await contents.get(context.path, { type: "notebook", content: true }).catch(() => null);
    if (!disk) return askUser(...parameters); // it is no longer a notebook
    mergeCells(context.model.sharedModel, baseSources, disk.content.cells);
    baseSources = getSources(disk.content.cells);
    savingSources = readSources();
    await contents.save(context.path, { type: "notebook", format: "json", content: context.model.toJSON() });
    return contents.get(context.path, { content: false, hash: true });
  };

  // JupyterLab's own timer waits ten times as long as the last save took, dialogs and sleep included.
  const timer = setInterval(() => {
    const isConnected = context.sessionContext.session?.kernel?.connectionStatus === "connected";
    const isDue = documentManager.autosave && context.model.dirty && !context.model.readOnly;
    if (isDue && isConnected && !pendingCount) context.save().catch(console.warn);
  }, 1000 * documentManager.autosaveInterval);
  context.disposed.connect(() => clearInterval(timer));
}

export function createPlugins({ IDocumentManager, INotebookTracker }) {
  function activate(app, tracker, documentManager) {
    const contexts = new WeakSet(); // two views of a notebook share one
    tracker.widgetAdded.connect((_, { context }) => {
      if (!contexts.has(context)) manageSaving(context, app.serviceManager.contents, documentManager);
      contexts.add(context);
    });
  }

  return [{ id: "riskclust-study:saving", autoStart: true, requires: [INotebookTracker, IDocumentManager], activate }];
}
