/** The palette's commands, and the hub's own under their protocol names. */

/** @import { Hub } from "./hub" */

const { commands, window } = require("vscode");
const { toLspRange } = require("./lsp");
const { toggle } = require("./settings");
const { counted } = require("./words");
const { confirm } = require("./workbench");

/** Lenses, code actions and key bindings call these with the arguments that the hub takes. */
const HUB_COMMANDS = /** @type {const} */ ([
  "tephra.undo",
  "tephra.history",
  "tephra.diff",
  "tephra.share",
  "tephra.pause",
  "tephra.resume",
  "tephra.clear",
  "tephra.runs",
  "tephra.restore",
  "tephra.dismiss",
]);

/** @param {Hub} hub */
function registerCommands(hub) {
  const actions = {
    "tephra.undoLast": () => undoLast(hub),
    "tephra.pauseAgents": () => hub.run("tephra.pause"),
    "tephra.resumeAgents": () => hub.run("tephra.resume"),
    "tephra.toggleFollow": () => toggle("follow"),
    "tephra.toggleReview": () => toggle("review"),
    "tephra.shareSelection": () => shareSelection(hub),
    "tephra.clearMarks": () => hub.run("tephra.clear"),
    "tephra.reconnect": () => hub.connect(),
  };
  return [
    ...Object.entries(actions).map(([name, action]) => commands.registerCommand(name, action)),
    ...HUB_COMMANDS.map((name) =>
      commands.registerCommand(name, (...args) => hub.execute(name, ...args)),
    ),
  ];
}

/** @param {Hub} hub */
async function undoLast(hub) {
  const result = await hub.run("tephra.undo");
  if (result) confirm(result.summary);
}

/** @param {Hub} hub */
async function shareSelection(hub) {
  const editor = window.activeTextEditor;
  const selections = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
  if (editor?.document.uri.scheme !== "file" || selections.length === 0) {
    void window.showInformationMessage("Tephra: select some text in a file first.");
    return;
  }
  const uri = editor.document.uri.toString();
  const shared = await hub.run("tephra.share", uri, selections.map(toLspRange));
  if (!shared) return;
  const several = shared.selections > 1 ? ` from ${shared.selections} selections` : "";
  confirm(`Shared ${counted(shared.lines, "line")}${several} as ${shared.slot}`);
}

exports.registerCommands = registerCommands;
