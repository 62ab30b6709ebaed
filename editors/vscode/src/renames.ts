/** Renames a file or folder for the hub. VS Code carries its tabs and unsaved changes along. */

import { type TextDocument, Uri, WorkspaceEdit, workspace } from "vscode";
import type { ApplyWorkspaceEditResult, RenameFile } from "vscode-languageclient/node";
import { reportState } from "./buffers";
import type { Hub } from "./hub";
import type { Deadline } from "./protocol";
import { before } from "./workbench";

export async function rename(
  hub: Hub,
  { oldUri, newUri }: RenameFile,
  deadline: Deadline,
): Promise<ApplyWorkspaceEditResult> {
  const target = Uri.parse(newUri);
  const edit = new WorkspaceEdit();
  edit.renameFile(Uri.parse(oldUri), target, { overwrite: false });
  const accepted = await before(deadline, workspace.applyEdit(edit));
  const moved = workspace.textDocuments.filter((document) => isWithin(document, target));
  await before(deadline, Promise.all(moved.map((document) => reportState(hub, document))));
  // With no answer it may happen yet. The hub looks at the disk, and tells the agent so.
  return { applied: accepted ?? true };
}

function isWithin({ uri }: TextDocument, entry: Uri): boolean {
  return `${uri}/`.startsWith(`${entry}/`);
}
