/** Joins VS Code to Tephra's hub. The hub decides; each module here does one thing that it asks. */

const { offerActions } = require("./actions");
const { Activity } = require("./activity");
const { reportBuffers } = require("./buffers");
const { serveButtons } = require("./buttons");
const { registerCommands } = require("./commands");
const { applyEdits } = require("./edits");
const { Hub } = require("./hub");
const { showMarks } = require("./marks");
const { offerMcpServer } = require("./mcp");
const { showMessages } = require("./messages");
const { serveReviews } = require("./review");
const { registerRunCommands, Runs } = require("./runs");
const { RunTabs } = require("./runTabs");
const { serveSaving } = require("./saving");
const { onSettingChanged, settings } = require("./settings");
const { showStatus } = require("./status");
const { showWarnings } = require("./warnings");

/** @type {Hub | undefined} */
let running;

/** @param {import("vscode").ExtensionContext} context */
function activate(context) {
  const hub = new Hub();
  running = hub;
  const activity = new Activity(hub);
  const runTabs = new RunTabs(hub);
  const runs = new Runs(hub, runTabs);
  const sendSettings = () =>
    hub.notify("workspace/didChangeConfiguration", { settings: settings() });
  context.subscriptions.push(
    ...reportBuffers(hub),
    applyEdits(hub),
    ...serveSaving(hub),
    ...serveReviews(hub),
    ...showMessages(hub),
    ...showMarks(hub),
    ...offerActions(hub),
    activity,
    runTabs,
    ...registerRunCommands(runs),
    ...serveButtons(hub, runs, activity),
    ...showWarnings(hub),
    ...showStatus(hub),
    ...registerCommands(hub),
    ...offerMcpServer(),
    onSettingChanged("tephra", sendSettings),
    // A setting may have changed during the handshake.
    hub.onConnected(sendSettings),
    onSettingChanged("tephra.command", () => void hub.connect()),
  );
  void hub.connect();
}

async function deactivate() {
  await running?.stop();
}

exports.activate = activate;
exports.deactivate = deactivate;
