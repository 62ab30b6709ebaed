/** The activity view, and the status bar item for the newest run that is pending. */

/** @import { Hub } from "./hub" */
/** @import { Run, RunDiff } from "./protocol" */
/** @import { Row } from "./rows" */

const { commands, Disposable, EventEmitter, window, workspace } = require("vscode");
const { Refresher } = require("./refresher");
const { settledRow, topRows } = require("./rows");
const { statusItem } = require("./status");
const { counted, lineCounts, plain } = require("./words");

// The hub works out each run's net change for a refresh, which a hidden view needs less often.
const REFRESH_MS = { visible: 200, hidden: 1500 };

class Activity {
  /** @type {Row[]} */
  #rows = [];
  /** What the rows were made from, as JSON. */
  #source = "";
  /** @type {Map<string | undefined, Row[]>} By their parent's id, the rows that keep their place. */
  #pinned = new Map();
  /** @type {Map<string | undefined, { state: string, redo?: number }>} By the row's id. */
  #outcomes = new Map();
  /** @type {EventEmitter<undefined>} */
  #changed = new EventEmitter();
  #view = window.createTreeView("tephra.activity", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: this.#changed.event,
      getChildren: (/** @type {Row | undefined} */ row) => (row ? this.#children(row) : this.#rows),
      getParent: (row) => row.parent,
      getTreeItem: (row) => row,
    },
  });
  #pending = statusItem("pending", "Tephra: Pending Changes", "tephra.showPending");
  /** @type {number | undefined} The run that the item names. */
  #pendingRun;
  #refresher = new Refresher(
    () => this.#refresh(),
    () => REFRESH_MS[this.#view.visible ? "visible" : "hidden"],
  );
  #hub;
  #subscriptions;

  /** @param {Hub} hub */
  constructor(hub) {
    this.#hub = hub;
    this.#subscriptions = Disposable.from(
      this.#view,
      this.#pending,
      this.#refresher,
      this.#view.onDidChangeVisibility(({ visible }) => visible && this.#showNewest()),
      commands.registerCommand("tephra.showActivity", async () => {
        await commands.executeCommand("tephra.activity.focus");
        await this.#showNewest();
      }),
      commands.registerCommand("tephra.showPending", () =>
        commands.executeCommand("tephra.diffRun", this.#pendingRun),
      ),
      hub.onActivity(() => this.#refresher.soon()),
      hub.onStatus(() => this.#refresher.soon()),
      // Typing changes what is pending, and what conflicts.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === "file" && this.#view.badge?.value) this.#refresher.soon();
      }),
      hub.onReset(() => {
        this.#pinned.clear();
        this.#outcomes.clear();
        void this.#refresher.now();
      }),
    );
  }

  /**
   * Keeps the files and hunks around a row in their places, so that acting on it shifts nothing.
   * @param {Row} row
   */
  pin({ parent }) {
    if (!parent) return;
    this.#pinned.set(parent.id, parent.drawn);
    this.pin(parent);
  }

  /**
   * What a pinned row says once it has nothing pending. Undefined forgets that.
   * @param {Row} row
   * @param {{ state: string, redo?: number }} [outcome]
   */
  record({ id }, outcome) {
    if (outcome) this.#outcomes.set(id, outcome);
    else this.#outcomes.delete(id);
    this.#source = "";
  }

  refresh() {
    return this.#refresher.now();
  }

  dispose() {
    this.#subscriptions.dispose();
  }

  /** The list may have been left scrolled, with what came since then out of sight. */
  async #showNewest() {
    await this.#refresher.now();
    const [first] = this.#rows;
    if (first && this.#view.visible) await this.#view.reveal(first, { select: false });
  }

  /** The rows are ready before VS Code hears of them, since a click during a redraw is lost. */
  async #refresh() {
    const hub = this.#hub;
    const runs = (await hub.read("tephra.runs"))?.runs ?? [];
    this.#summarize(runs);
    if (!this.#view.visible) return;
    const history = (await hub.read("tephra.history")) ?? { operations: [] };
    const source = JSON.stringify([hub.warnings, runs, history]);
    if (source === this.#source) return;
    this.#source = source;

    /** @type {Map<number, Promise<RunDiff | undefined>>} */
    const diffs = new Map();
    this.#rows = topRows(hub.warnings, runs, history, async (run) => {
      if (!diffs.has(run)) diffs.set(run, hub.read("tephra.diffRun", run));
      return diffs.get(run);
    });
    this.#changed.fire(undefined);
  }

  /** @param {Run[]} runs */
  #summarize(runs) {
    const files = new Set(runs.flatMap((run) => run.files.map(({ uri }) => uri)));
    this.#view.badge = { value: files.size, tooltip: `${counted(files.size, "file")} pending` };
    const newest = runs.find((run) => run.files.length > 0);
    if (!newest) return this.#pending.hide();
    const { run, agent } = newest;
    this.#pendingRun = run;
    this.#pending.text = `$(diff-multiple) Run ${run}: ${lineCounts(newest)}`;
    this.#pending.tooltip = plain(`Show what ${agent} changed`);
    this.#pending.show();
  }

  /** @param {Row} parent */
  async #children(parent) {
    const rows = [...(await parent.children())];
    const live = new Set(rows.map(({ id }) => id));
    this.#pinned.get(parent.id)?.forEach((row, index) => {
      if (live.has(row.id) || !row.part.uri) return;
      const outcome = this.#outcomes.get(row.id) ?? { state: "nothing pending" };
      rows.splice(index, 0, settledRow(row, outcome));
    });
    for (const row of rows) row.parent = parent;
    parent.drawn = rows;
    return rows;
  }
}

exports.Activity = Activity;
