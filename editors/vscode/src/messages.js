/** The hub's `window/*` messages. */

/** @import { Hub } from "./hub" */
/** @import { MessageAction, MessageParams } from "./protocol" */

const { TextEditorRevealType, Uri, ViewColumn, window } = require("vscode");
const { fromLspRange } = require("./lsp");
const { plain } = require("./words");
const { editorOf, openDocument } = require("./workbench");

// LSP's message types.
const ERROR = 1;
const WARNING = 2;

/** @param {Hub} hub */
function showMessages(hub) {
  return [
    hub.on("window/showMessage", notify),
    hub.on("window/showMessageRequest", notify),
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

/** @param {MessageParams} params @returns {Promise<MessageAction | null>} */
async function notify(params) {
  const show =
    params.type === ERROR
      ? window.showErrorMessage
      : params.type === WARNING
        ? window.showWarningMessage
        : window.showInformationMessage;
  return (await show(plain(params.message), ...(params.actions ?? []))) ?? null;
}

exports.besideTheHuman = besideTheHuman;
exports.showMessages = showMessages;
