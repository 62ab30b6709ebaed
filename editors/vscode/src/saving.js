/**
 * Keeps a clean buffer clean, with no formatter run and no byte added.
 *
 * VS Code can skip its save actions only for the tab in front. Any other file is edited in its
 * buffer if it is on screen and has no save actions. Otherwise the hub writes the disk, and
 * VS Code's file watcher reloads the buffer, as one undo step.
 */

/** @import { TextDocument } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { Deadline, PrepareParams, Route, SaveParams } from "./protocol" */

const { setTimeout: sleep } = require("node:timers/promises");
const { commands, extensions, TabInputText, window, workspace } = require("vscode");
const { reportState } = require("./buffers");
const { before, catchUp, editorOf, openDocument } = require("./workbench");

const RELOAD_PATIENCE_MS = 1500;
const RELOAD_POLL_MS = 20;

const SAVE_ACTIONS = [
  "editor.formatOnSave",
  "files.insertFinalNewline",
  "files.trimFinalNewlines",
  "files.trimTrailingWhitespace",
];
// It trims and adds newlines on saving, and no setting shows that.
const EDITORCONFIG = "EditorConfig.EditorConfig";

/** @param {Hub} hub */
function serveSaving(hub) {
  return [
    hub.on("tephra/prepare", async (params) => {
      const document = openDocument(params.uri);
      const route = document ? await prepare(document, params) : "disk";
      if (document && params.stale) await before(params.deadline, reportState(hub, document));
      return { route };
    }),
    hub.on("tephra/save", async (params) => {
      const document = openDocument(params.uri);
      if (!document) return { saved: false };
      const saved = await save(document, params);
      await reportState(hub, document);
      return { saved };
    }),
  ];
}

/** @param {TextDocument} document @param {PrepareParams} params @returns {Promise<Route>} */
async function prepare(document, params) {
  const current = !params.stale || (await reloaded(document, params.deadline));
  if (document.isDirty) return "buffer";
  if (!current) return "disk";
  const savable = isInFront(document) || (editorOf(document) && !hasSaveActions(document));
  return savable || !params.save ? "buffer" : "disk";
}

/**
 * Waits for the file watcher. The Revert command would be quicker, but could discard typing.
 * @param {TextDocument} document
 * @param {Deadline} deadline
 */
async function reloaded(document, deadline) {
  const { version } = document;
  const until = Math.min(deadline, Date.now() + RELOAD_PATIENCE_MS);
  if (await before(until, equalsDisk(document))) return true;
  while (document.version === version && Date.now() < until) await sleep(RELOAD_POLL_MS);
  return document.version !== version;
}

/** @param {TextDocument} document */
async function equalsDisk(document) {
  try {
    const bytes = await workspace.fs.readFile(document.uri);
    return (await workspace.decode(bytes, { encoding: document.encoding })) === document.getText();
  } catch {
    return false;
  }
}

/** @param {TextDocument} document @param {SaveParams} params */
async function save(document, { version, deadline }) {
  // The command saves whichever tab is in front, so our view of that must be fresh.
  await before(deadline, catchUp());
  if (Date.now() >= deadline || (version !== null && version !== document.version)) return false;
  if (!document.isDirty) return true;
  if (!isInFront(document)) return !hasSaveActions(document) && document.save();

  let saved = false;
  const listener = workspace.onDidSaveTextDocument((other) => {
    saved ||= other === document;
  });
  try {
    await commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  } finally {
    listener.dispose();
  }
  return saved;
}

/** @param {TextDocument} document */
function isInFront(document) {
  const input = window.tabGroups.activeTabGroup.activeTab?.input;
  return (
    input instanceof TabInputText &&
    input.uri.toString() === document.uri.toString() &&
    window.activeTextEditor?.document === document
  );
}

/** @param {TextDocument} document */
function hasSaveActions(document) {
  const configuration = workspace.getConfiguration(undefined, document);
  const codeActions = Object.values(configuration.get("editor.codeActionsOnSave") ?? {});
  return (
    SAVE_ACTIONS.some((name) => configuration.get(name)) ||
    codeActions.some((when) => when && when !== "never") ||
    extensions.getExtension(EDITORCONFIG) !== undefined
  );
}

exports.serveSaving = serveSaving;
