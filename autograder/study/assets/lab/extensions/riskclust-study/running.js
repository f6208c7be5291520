// Continues after an error in a cell that the learner added, and reports an error or a dead kernel.
import { RUN_ALL_COMMANDS, pinnedNotebooks, scrollToCell } from "./position.js";

const [RUN_ALL] = RUN_ALL_COMMANDS;
const CONTINUE_TAG = "raises-exception"; // the tag that lets later cells run after an error

// JupyterLab gives a new cell a UUID. The lessons' own cells have shorter ids.
export const isUserCellId = (id) => id.includes("-");
const isUserCell = (cell) => isUserCellId(cell.model.id);

export function createPlugins(lab) {
  const { INotebookCellExecutor, INotebookTracker, NotebookActions, Notification, runCell } = lab;

  let notificationId;
  function showError(message, label, callback) {
    dismissError();
    notificationId = Notification.error(message, { autoClose: false, actions: [{ label, callback }] });
  }

  function dismissError() {
    if (notificationId) Notification.dismiss(notificationId);
    notificationId = null;
  }

  const createExecutorPlugin = () => ({
    id: "riskclust-study:executor",
    autoStart: true,
    provides: INotebookCellExecutor,
    activate: (app) => ({
      async runCell(options) {
        const { cell, sessionContext } = options;
        if (cell.model.type !== "code") return runCell(options);
        await sessionContext?.ready; // until then, JupyterLab would clear the cell and not run it
        const tags = cell.model.getMetadata("tags") ?? [];
        if (isUserCell(cell) && !tags.includes(CONTINUE_TAG)) cell.model.setMetadata("tags", [...tags, CONTINUE_TAG]);
        try {
          return await runCell(options);
        } catch (error) {
          if (!error.errorName) throw error; // it was not run, as a cell above it had failed
          const notebook = cell.parent;
          const revealCell = () => {
            app.shell.activateById(notebook.parent.id);
            notebook.activeCellIndex = notebook.widgets.indexOf(cell);
            notebook.deselectAll();
            pinnedNotebooks.delete(notebook);
            scrollToCell(notebook, cell, "center");
          };
          const cause = `${error.errorName}: ${error.errorValue}`.slice(0, 90);
          if (!isUserCell(cell)) {
            showError(`The lesson stopped at an error. ${cause}`, "Show me", revealCell);
            throw error;
          }
          if (!/^(Syntax|Indentation)Error$/.test(error.errorName)) {
            showError(`A cell that you added has an error. ${cause}`, "Show me", revealCell);
          } else {
            showError("A cell that you added is not Python. Is it a note?", "Make it a note", () => {
              revealCell();
              NotebookActions.changeCellType(notebook, "markdown");
              NotebookActions.run(notebook);
            });
          }
          return true;
        }
      },
    }),
  });

  const createRunAllPlugin = () => ({
    id: "riskclust-study:run-all",
    autoStart: true,
    requires: [INotebookTracker],
    activate(app, tracker) {
      app.commands.commandExecuted.connect(async (_, { id }) => {
        const panel = tracker.currentWidget;
        if (!panel || !RUN_ALL_COMMANDS.includes(id)) return;
        dismissError();
        if (panel.context.isReady) return;
        await panel.revealed; // it had no cells to run yet
        app.commands.execute(RUN_ALL);
      });

      tracker.widgetAdded.connect((_, panel) => {
        panel.sessionContext.statusChanged.connect((_, status) => {
          if (status !== "autorestarting" && status !== "dead") return;
          const message = "Python has stopped, so the forms have too. Your answers are kept.";
          showError(message, "Run All Cells", async () => {
            app.shell.activateById(panel.id);
            if (status === "dead") await panel.sessionContext.restartKernel();
            app.commands.execute(RUN_ALL);
          });
        });
      });
    },
  });

  return [createExecutorPlugin(), createRunAllPlugin()];
}
