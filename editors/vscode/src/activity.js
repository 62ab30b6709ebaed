/** The activity view: every operation in the workspace, newest first. */

/** @import { Hub } from "./hub" */
/** @import { Operation, Place } from "./protocol" */

const {
  commands,
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} = require("vscode");
const { DiffTabs } = require("./diffs");

/** @typedef {{ operation: Operation, place?: Place }} Row An operation, or one of its files. */

/** @type {Record<string, string>} */
const ICONS = {
  copy: "copy",
  cut: "remove",
  paste: "add",
  move: "arrow-swap",
  undo: "discard",
};

/** @param {Hub} hub */
function showActivity(hub) {
  const changed = new EventEmitter();
  const tabs = new DiffTabs("tephra-diff");

  /** @param {Row} [parent] @returns {Promise<Row[]>} */
  async function children(parent) {
    if (parent) return parent.operation.files.map((place) => ({ ...parent, place }));
    const history = await hub.read("tephra.history");
    return history?.operations.map((operation) => ({ operation })) ?? [];
  }

  /**
   * Asks again, because typing has moved the lines since the list was drawn.
   * @param {number} op
   * @param {string} uri
   */
  async function goTo(op, uri) {
    const operations = (await hub.run("tephra.history"))?.operations;
    const place = operations?.find((one) => one.op === op)?.files.find((one) => one.uri === uri);
    const line = Math.max(0, (place?.line ?? 1) - 1);
    await commands.executeCommand("vscode.open", Uri.parse(uri), {
      selection: new Range(line, 0, line, 0),
    });
  }

  return [
    changed,
    tabs,
    window.registerTreeDataProvider("tephra.activity", {
      onDidChangeTreeData: changed.event,
      getChildren: children,
      getTreeItem: ({ operation, place }) =>
        place ? placeItem(operation, place) : operationItem(operation),
    }),
    hub.on("tephra/activity", () => changed.fire(undefined)),
    hub.onReset(() => changed.fire(undefined)),
    commands.registerCommand("tephra.goToOperation", goTo),
    rowCommand("tephra.undoOperation", (op) => hub.run("tephra.undo", op)),
    rowCommand("tephra.diffOperation", async (op) => {
      const diff = await hub.run("tephra.diff", op);
      if (diff) await tabs.open(diff, `Operation ${op}`, { preview: true });
    }),
  ];
}

/**
 * While it redraws the list, VS Code still shows the old rows but passes none to a command.
 * @param {string} name
 * @param {(op: number) => Promise<unknown>} run
 */
function rowCommand(name, run) {
  return commands.registerCommand(name, async (row) => {
    if (row) await run(row.operation.op);
    else void window.showInformationMessage("Tephra: the list has just changed. Click again.");
  });
}

/** @param {Operation} operation */
function operationItem(operation) {
  const { op, tool, agent, summary, undone, undoable, files } = operation;
  const time = new Date(operation.time).toLocaleTimeString([], { timeStyle: "short" });
  const item = new TreeItem(summary);
  item.id = `${op} ${operation.time}`;
  item.description = [undone && "undone", agent, time].filter(Boolean).join(" · ");
  item.tooltip = `${summary}\n${item.description}`;
  const colour = undone ? new ThemeColor("disabledForeground") : undefined;
  item.iconPath = new ThemeIcon(ICONS[tool] ?? "edit", colour);
  item.contextValue = [!tool.startsWith("copy") && "edit", undoable && "undoable"]
    .filter(Boolean)
    .join(" ");
  item.command = files[0] && goToCommand(op, files[0]);
  if (files.length > 1) item.collapsibleState = TreeItemCollapsibleState.Collapsed;
  return item;
}

/** @param {Operation} params @param {Place} place */
function placeItem({ op }, place) {
  const uri = Uri.parse(place.uri);
  const item = new TreeItem(workspace.asRelativePath(uri));
  item.resourceUri = uri;
  item.command = goToCommand(op, place);
  return item;
}

/** @param {number} op @param {Place} params */
function goToCommand(op, { uri }) {
  return { title: "Go To", command: "tephra.goToOperation", arguments: [op, uri] };
}

exports.showActivity = showActivity;
