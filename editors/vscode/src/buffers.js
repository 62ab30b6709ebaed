/** Keeps the hub's copy of each open file, and tells it which are unsaved, which LSP leaves out. */

/** @import { TextDocument, TextDocumentChangeEvent } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { ContentChange } from "./protocol" */

const { workspace } = require("vscode");
const { toLspFolder, toLspRange } = require("./lsp");
const { catchUp, openDocument } = require("./workbench");

/**
 * Each change is sent as it is raised, so it goes ahead of any answer that follows from it.
 * @param {Hub} hub
 */
function reportBuffers(hub) {
  /** @param {TextDocument} document */
  function opened(document) {
    if (!isFile(document)) return;
    const { languageId, version } = document;
    const textDocument = { ...identify(document), languageId, version, text: document.getText() };
    hub.notify("textDocument/didOpen", { textDocument });
    void reportState(hub, document);
  }

  /** @param {TextDocumentChangeEvent} event */
  function changed({ document, contentChanges }) {
    if (!isFile(document)) return;
    const changes = contentChanges.map(({ range, text }) => ({ range: toLspRange(range), text }));
    if (changes.length > 0) sendChanges(document, changes);
    // An event with no change says that the dirty flag has changed.
    if (changes.length === 0 || !document.isDirty) void reportState(hub, document);
  }

  /** @param {TextDocument} document @param {ContentChange[]} contentChanges */
  function sendChanges(document, contentChanges) {
    const textDocument = { ...identify(document), version: document.version };
    hub.notify("textDocument/didChange", { textDocument, contentChanges });
  }

  return [
    hub.onConnected(() => workspace.textDocuments.forEach(opened)),
    workspace.onDidOpenTextDocument(opened),
    workspace.onDidChangeTextDocument(changed),
    workspace.onDidSaveTextDocument((document) => {
      if (!isFile(document)) return;
      const text = document.getText();
      hub.notify("textDocument/didSave", { textDocument: identify(document), text });
    }),
    workspace.onDidCloseTextDocument((document) => {
      if (!isFile(document)) return;
      hub.notify("textDocument/didClose", { textDocument: identify(document) });
    }),
    workspace.onDidRenameFiles((event) => {
      const files = event.files
        .filter(({ oldUri }) => oldUri.scheme === "file")
        .map(({ oldUri, newUri }) => ({ oldUri: oldUri.toString(), newUri: newUri.toString() }));
      if (files.length > 0) hub.notify("workspace/didRenameFiles", { files });
    }),
    workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const event = { added: added.map(toLspFolder), removed: removed.map(toLspFolder) };
      hub.notify("workspace/didChangeWorkspaceFolders", { event });
    }),
    hub.on("tephra/resend", async ({ uri }) => {
      const document = openDocument(uri);
      if (!document) return;
      sendChanges(document, [{ text: document.getText() }]);
      await reportState(hub, document);
    }),
  ];
}

/** @param {Hub} hub @param {TextDocument} document */
async function reportState(hub, document) {
  const { version } = document;
  // The first keystroke in a clean document arrives before the news that it is now dirty.
  if (!document.isDirty) await catchUp();
  if (document.version !== version || document.isClosed) return;
  hub.notify("tephra/bufferState", { ...identify(document), version, unsaved: document.isDirty });
}

/** @param {TextDocument} document */
function isFile({ uri }) {
  return uri.scheme === "file";
}

/** @param {TextDocument} document */
function identify({ uri }) {
  return { uri: uri.toString() };
}

exports.identify = identify;
exports.reportBuffers = reportBuffers;
exports.reportState = reportState;
