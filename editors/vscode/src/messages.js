/** The hub's `window/*` messages. */

/** @import { Hub } from "./hub" */
/** @import { MessageParams } from "./protocol" */

const { TextEditorRevealType, Uri, ViewColumn, window } = require("vscode");
const { fromLspRange } = require("./lsp");
const { toast } = require("./toasts");
const { editorOf, openDocument } = require("./workbench");

/** @type {Record<number, "error" | "warning">} By LSP's message type. */
const SEVERITIES = { 1: "error", 2: "warning" };

/** @param {Hub} hub */
function showMessages(hub) {
  return [
    hub.on("window/showMessage", (params) => void notify(params)),
    hub.on("window/showMessageRequest", (params) => ask(hub, params)),
    // The edit is not selected, and its file never covers the one being typed in.
    hub.on("window/showDocument", async ({ uri, selection }) => {
      const beside = { viewColumn: besideTheHuman(), preserveFocus: true, preview: true };
      const editor =
        editorOf(openDocument(uri)) ?? (await window.showTextDocument(Uri.parse(uri), beside));
      const range = selection && fromLspRange(selection);
      if (range) editor.revealRange(range, TextEditorRevealType.InCenterIfOutsideViewport);
      return { success: true };
    }),
  ];
}

/** Where a tab can open without covering the one that has the keyboard. */
function besideTheHuman() {
  const { all, activeTabGroup } = window.tabGroups;
  if (!activeTabGroup.activeTab) return ViewColumn.Active;
  return all.find((group) => !group.isActive)?.viewColumn ?? ViewColumn.Beside;
}

/**
 * A question about a warning lasts as long as the warning.
 * @param {Hub} hub
 * @param {MessageParams} params
 */
async function ask(hub, params) {
  const { promise: settled, resolve } = Promise.withResolvers();
  const listener = hub.onStatus(() => {
    if (!hub.warnings.some(({ op }) => op === params.op)) resolve(undefined);
  });
  const title = await notify(params, params.op === undefined ? undefined : settled);
  listener.dispose();
  return params.actions?.find((action) => action.title === title) ?? null;
}

/** @param {MessageParams} params @param {Promise<unknown>} [until] */
function notify({ type, message, actions = [] }, until) {
  const buttons = actions.map(({ title }) => title);
  return toast(SEVERITIES[type] ?? "information", message, buttons, { until });
}

exports.besideTheHuman = besideTheHuman;
exports.showMessages = showMessages;
