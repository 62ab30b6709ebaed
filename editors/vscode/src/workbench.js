/** What the extension host knows of the window, which is another process and may be far away. */

/** @import { TextDocument } from "vscode" */
/** @import { Deadline } from "./protocol" */

const { commands, Uri, window, workspace } = require("vscode");

/** @param {string} uri */
function openDocument(uri) {
  const wanted = Uri.parse(uri).toString();
  return workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

/**
 * The editor that shows a document, the active one for choice.
 * @param {TextDocument | undefined} document
 */
function editorOf(document) {
  const editors = [window.activeTextEditor, ...window.visibleTextEditors];
  return document && editors.find((editor) => editor?.document === document);
}

/** @param {string} key @param {boolean} value */
async function setContext(key, value) {
  await commands.executeCommand("setContext", `tephra.${key}`, value);
}

/** A round trip to the window: every event that it raised earlier has arrived by the end. */
function catchUp() {
  return setContext("active", true);
}

/**
 * The result of `work`, or undefined if the deadline comes first.
 * @template T
 * @param {Deadline} deadline
 * @param {PromiseLike<T>} work
 * @returns {Promise<T | undefined>}
 */
async function before(deadline, work) {
  let timer;
  const expiry = new Promise((resolve) => {
    timer = setTimeout(() => resolve(undefined), Math.max(0, deadline - Date.now()));
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

exports.before = before;
exports.catchUp = catchUp;
exports.editorOf = editorOf;
exports.openDocument = openDocument;
exports.setContext = setContext;
