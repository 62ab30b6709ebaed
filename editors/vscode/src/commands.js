/** The palette's commands, and the hub's own under their protocol names. */

/** @import { Hub } from "./hub" */

const { commands, window } = require("vscode");
const { toLspRange } = require("./lsp");
const { toggle } = require("./settings");
const { counted, plain } = require("./words");

/** Lenses, code actions and key bindings call these with the arguments that the hub takes. */
const HUB_COMMANDS = /** @type {const} */ ([
  "tephra.undo",
  "tephra.history",
  "tephra.diff",
  "tephra.share",
  "tephra.pause",
  "tephra.resume",
  "tephra.clear",
]);

const CONFIRMATION_MS = 5000;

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
    "tephra.showActivity": () => commands.executeCommand("tephra.activity.focus"),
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
  if (editor?.document.uri.scheme !== "file" || editor.selection.isEmpty) {
    void window.showInformationMessage("Tephra: select some text in a file first.");
    return;
  }
  const shared = await hub.run(
    "tephra.share",
    editor.document.uri.toString(),
    toLspRange(editor.selection),
  );
  if (shared) confirm(`Shared ${counted(shared.lines, "line")} as ${shared.slot}`);
}

/** @param {string} text */
function confirm(text) {
  window.setStatusBarMessage(`$(check) ${plain(text)}`, CONFIRMATION_MS);
}

exports.registerCommands = registerCommands;
