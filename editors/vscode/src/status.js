/** The status bar item, and the menu that it opens. */

/** @import { Hub } from "./hub" */
/** @import { Status } from "./protocol" */

const { commands, StatusBarAlignment, ThemeColor, window } = require("vscode");
const { onSettingChanged, settings } = require("./settings");
const { counted, plain } = require("./words");
const { setContext } = require("./workbench");

const LONGEST_NAME = 30;
const URGENT = new ThemeColor("statusBarItem.warningBackground");

/** @param {Hub} hub */
function showStatus(hub) {
  const item = statusItem("status", "Tephra", "tephra.showMenu");

  function update() {
    const { status } = hub;
    item.text = label(status);
    item.tooltip = tooltip(status);
    item.backgroundColor = status?.paused ? URGENT : undefined;
    void setContext("paused", status?.paused ?? false);
  }

  update();
  item.show();
  return [
    item,
    hub.onStatus(update),
    onSettingChanged("tephra", update),
    commands.registerCommand("tephra.showMenu", async () => {
      const choice = await window.showQuickPick(menu(hub.status), { title: "Tephra" });
      if (choice) await commands.executeCommand(choice.command);
    }),
  ];
}

/**
 * The command is set once and has no arguments. VS Code gives one with arguments a temporary id,
 * and a click fails if the command has been set again before the click arrives.
 * @param {string} id
 * @param {string} name
 * @param {string} command
 */
function statusItem(id, name, command) {
  const item = window.createStatusBarItem(id, StatusBarAlignment.Right);
  item.name = name;
  item.command = command;
  return item;
}

/** @param {Status | undefined} status */
function label(status) {
  if (!status) return "$(debug-disconnect) Tephra: not connected";
  const { follow, review } = settings();
  const parts = [
    who(status.agents),
    status.paused && "paused",
    review && "review",
    follow && "follow",
  ];
  return `$(${status.paused ? "debug-pause" : "clippy"}) Tephra: ${parts.filter(Boolean).join(" · ")}`;
}

/** @param {string[]} agents */
function who(agents) {
  const [only, ...others] = agents;
  if (only === undefined) return "no agents";
  const fits = others.length === 0 && only.length <= LONGEST_NAME;
  return fits ? plain(only) : counted(agents.length, "agent");
}

/** @param {Status | undefined} status */
function tooltip(status) {
  if (!status) return "Tephra is not connected to its hub";
  return plain(`Agents in this workspace: ${status.agents.join(", ") || "none"}`);
}

/** @param {Status | undefined} status */
function menu(status) {
  if (!status) return [{ label: "$(plug) Reconnect", command: "tephra.reconnect" }];
  const { follow, review } = settings();
  /** @param {boolean} isOn */
  const turn = (isOn) => `Turn ${isOn ? "Off" : "On"}`;
  return [
    { label: "$(diff-multiple) Show Changes of Run", command: "tephra.diffRun" },
    { label: "$(discard) Undo Last Agent Edit", command: "tephra.undoLast" },
    status.paused
      ? { label: "$(debug-start) Resume Agent Edits", command: "tephra.resumeAgents" }
      : { label: "$(debug-pause) Pause Agent Edits", command: "tephra.pauseAgents" },
    { label: `$(diff) ${turn(review)} Review Mode`, command: "tephra.toggleReview" },
    { label: `$(eye) ${turn(follow)} Follow Mode`, command: "tephra.toggleFollow" },
    { label: "$(export) Share Selection with Agents", command: "tephra.shareSelection" },
    { label: "$(history) Show Activity", command: "tephra.showActivity" },
    { label: "$(clear-all) Clear Marks", command: "tephra.clearMarks" },
  ];
}

exports.showStatus = showStatus;
exports.statusItem = statusItem;
exports.URGENT = URGENT;
