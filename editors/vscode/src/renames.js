/** Renames a file or folder for the hub. VS Code carries its tabs and unsaved changes along. */

/** @import { TextDocument } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { Deadline, EditResult, RenameFile } from "./protocol" */

const { Uri, WorkspaceEdit, workspace } = require("vscode");
const { reportState } = require("./buffers");
const { before } = require("./workbench");

/**
 * @param {Hub} hub
 * @param {RenameFile} change
 * @param {Deadline} deadline
 * @returns {Promise<EditResult>}
 */
async function rename(hub, { oldUri, newUri }, deadline) {
  const target = Uri.parse(newUri);
  const edit = new WorkspaceEdit();
  edit.renameFile(Uri.parse(oldUri), target, { overwrite: false });
  const accepted = await before(deadline, workspace.applyEdit(edit));
  const moved = workspace.textDocuments.filter((document) => isWithin(document, target));
  await before(deadline, Promise.all(moved.map((document) => reportState(hub, document))));
  // With no answer it may happen yet. The hub looks at the disk, and tells the agent so.
  return { applied: accepted ?? true };
}

/** @param {TextDocument} document @param {Uri} entry */
function isWithin({ uri }, entry) {
  return `${uri}/`.startsWith(`${entry}/`);
}

exports.rename = rename;
