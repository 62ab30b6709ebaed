/** The buttons on the activity view's rows, and the lenses in a run's diff. */

/** @import { Activity } from "./activity" */
/** @import { Hub } from "./hub" */
/** @import { Runs } from "./runs" */

const { commands } = require("vscode");
const { DiffTabs } = require("./diffs");
const { Row } = require("./rows");
const { toast } = require("./toasts");
const { goTo } = require("./workbench");

// The second half of a double click would press whichever button has come to lie under the mouse.
const DOUBLE_CLICK_MS = 500;

/** @typedef {Partial<Pick<Row, "run" | "part" | "op" | "redo">>} Target A row, or a lens's part. */

/** @param {Hub} hub @param {Runs} runs @param {Activity} activity */
function serveButtons(hub, runs, activity) {
  const tabs = new DiffTabs("tephra-diff");
  let lastClick = Number.NEGATIVE_INFINITY;
  let busy = false;

  /**
   * A button that changes something.
   * @param {string} name
   * @param {(target: Target) => Promise<Parameters<Activity["record"]>[1]>} act
   */
  function action(name, act) {
    return commands.registerCommand(name, async (target) => {
      if (busy || performance.now() - lastClick < DOUBLE_CLICK_MS) return;
      if (!target) return askForAnotherClick();
      lastClick = performance.now();
      busy = true;
      try {
        if (target instanceof Row) activity.pin(target);
        const outcome = await act(target);
        if (target instanceof Row) activity.record(target, outcome);
        void activity.refresh();
      } finally {
        busy = false;
      }
    });
  }

  /**
   * Asks again, because typing has moved the lines since the list was drawn.
   * @param {number} op
   * @param {string} uri
   */
  async function goToOperation(op, uri) {
    const operations = (await hub.run("tephra.history"))?.operations;
    const place = operations?.find((one) => one.op === op)?.files.find((one) => one.uri === uri);
    await goTo(uri, place?.line ?? 1);
  }

  return [
    tabs,
    commands.registerCommand("tephra.goTo", goTo),
    commands.registerCommand("tephra.goToOperation", goToOperation),
    commands.registerCommand("tephra.diffOperation", async (row) => {
      if (!row) return askForAnotherClick();
      const { op } = row;
      const diff = await hub.run("tephra.diff", op);
      if (diff) await tabs.open(diff, `Operation ${op}`, { preview: true });
    }),
    action("tephra.keepChange", async ({ run = null, part = {} }) => {
      return (await runs.keep(run, part)) && { state: "kept" };
    }),
    action("tephra.undoChange", async ({ run = null, part = {} }) => {
      const undo = await runs.undo(run, part);
      return undo && { state: "undone", redo: undo.op };
    }),
    action("tephra.undoOperation", async ({ op }) => void (await hub.run("tephra.undo", op))),
    action("tephra.redoChange", async ({ redo }) => void (await hub.run("tephra.undo", redo))),
    action("tephra.restoreMove", async ({ op }) => void (await hub.run("tephra.restore", op))),
    action("tephra.dismissWarning", async ({ op }) => void (await hub.run("tephra.dismiss", op))),
  ];
}

/** While it redraws the list, VS Code still shows the old rows but passes none to a command. */
function askForAnotherClick() {
  void toast("information", "Tephra: the list has just changed. Click again.");
}

exports.serveButtons = serveButtons;
