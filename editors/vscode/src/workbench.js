/** The window as the extension host sees it. It is another process, and may be far away. */

/** @import { TextDocument } from "vscode" */
/** @import { Deadline, Place } from "./protocol" */

const { commands, Range, Uri, window, workspace } = require("vscode");
const { plain } = require("./words");

const CONFIRMATION_MS = 5000;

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
    // A timer can fire just early by the clock, and callers go by the clock to see what expired.
    const wait = () => {
      const left = Math.max(0, deadline - Date.now());
      timer = setTimeout(() => (Date.now() < deadline ? wait() : resolve(undefined)), left);
    };
    wait();
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

function allTabs() {
  return window.tabGroups.all.flatMap((group) => group.tabs);
}

/** @param {string} uri @param {number} line Counted from 1. */
async function goTo(uri, line) {
  const index = Math.max(0, line - 1);
  const selection = new Range(index, 0, index, 0);
  await commands.executeCommand("vscode.open", Uri.parse(uri), { selection });
}

/** @param {string} title @param {Place} place */
function goToCommand(title, { uri, line }) {
  return { title, command: "tephra.goTo", arguments: [uri, line] };
}

/** Says briefly that something worked. @param {string} text */
function confirm(text) {
  window.setStatusBarMessage(`$(check) ${plain(text)}`, CONFIRMATION_MS);
}

exports.allTabs = allTabs;
exports.before = before;
exports.catchUp = catchUp;
exports.confirm = confirm;
exports.editorOf = editorOf;
exports.goTo = goTo;
exports.goToCommand = goToCommand;
exports.openDocument = openDocument;
exports.setContext = setContext;
