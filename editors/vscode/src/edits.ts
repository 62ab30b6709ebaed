/** Applies the hub's edits exactly, and answers truthfully. */

import {
  type Disposable,
  EndOfLine,
  Selection,
  type TextDocument,
  TextEdit,
  type TextEditor,
  WorkspaceEdit,
  workspace,
} from "vscode";
import {
  ApplyWorkspaceEditRequest,
  type ApplyWorkspaceEditResult,
  TextEdit as LspTextEdit,
  RenameFile,
  TextDocumentEdit,
} from "vscode-languageclient/node";
import { changesSent } from "./buffers";
import type { Hub } from "./hub";
import type { Deadline, EditParams } from "./protocol";
import { rename } from "./renames";
import { before, catchUp, editorOf, openDocument } from "./workbench";

const DEFAULT_PATIENCE_MS = 4000;
// A window that answered this recently is taken to be awake, which spares retries a round trip.
const AWAKE_MS = 500;

const refusal = (failureReason: string) => ({ applied: false, failureReason });

export function applyEdits(hub: Hub): Disposable {
  let lastAnswer = 0;

  async function attempt(params: EditParams): Promise<ApplyWorkspaceEditResult> {
    const deadline = params.deadline ?? Date.now() + DEFAULT_PATIENCE_MS;
    const [change, ...others] = params.edit.documentChanges ?? [];
    if (!(TextDocumentEdit.is(change) || RenameFile.is(change)) || others.length > 0) {
      return refusal("an edit must be for one document");
    }
    // An edit cannot be withdrawn once the window has it, so a frozen window is given none.
    if (Date.now() - lastAnswer > AWAKE_MS) await before(deadline, catchUp());
    if (Date.now() >= deadline) return refusal("expired");
    if (RenameFile.is(change)) return rename(hub, change, deadline);

    const document = openDocument(change.textDocument.uri);
    if (document?.version !== change.textDocument.version) return refusal("stale");
    const edits = change.edits
      .filter(LspTextEdit.is)
      .map((edit) => hub.protocol2CodeConverter.asTextEdit(edit));
    return handOver(document, edits, deadline);
  }

  async function handOver(document: TextDocument, edits: TextEdit[], deadline: Deadline) {
    const { version } = document;
    const accepted = await before(deadline, apply(document, edits));
    // It may land yet. A yes with no change to show for it makes the hub keep watching.
    if (accepted === undefined) return { applied: true };
    lastAnswer = Date.now();
    if (document.version !== version) return accepted ? { applied: true } : refusal("stale");
    // A read-only editor says yes, and does nothing.
    return refusal(document.isClosed ? "stale" : "the file is read-only there");
  }

  return hub.onRequest(ApplyWorkspaceEditRequest.type, async (params) => {
    const result = await attempt(params);
    await changesSent();
    return result;
  });
}

/** On both routes the window checks the document's version, and makes one undo step. */
async function apply(document: TextDocument, edits: TextEdit[]): Promise<boolean> {
  const { version } = document;
  const editor = editorOf(document);
  if (editor) {
    const accepted = await applyInEditor(editor, edits);
    // Otherwise the editor was closed or hidden just then.
    if (accepted || document.version !== version || document.isClosed) return accepted;
  }
  // Without metadata VS Code may minimise an edit, and it drops the version when it does.
  const metadata = { label: "Tephra", needsConfirmation: false };
  const workspaceEdit = new WorkspaceEdit();
  for (const { range, newText } of edits) {
    workspaceEdit.replace(document.uri, range, newText, metadata);
  }
  return workspace.applyEdit(workspaceEdit);
}

async function applyInEditor(editor: TextEditor, edits: TextEdit[]): Promise<boolean> {
  const { document, selection, selections } = editor;
  const { version } = document;
  const drags = (edit: TextEdit) => selections.some((one) => wouldDrag(edit, one));
  const anchored = edits.map((edit) => (drags(edit) ? anchoredAhead(document, edit) : edit));
  try {
    const accepted = await editor.edit((builder) => {
      for (const { range, newText } of anchored) {
        if (range.isEmpty) builder.insert(range.start, newText);
        else builder.replace(range, newText);
      }
    });
    // The end of a file has nothing ahead to anchor to, so there the cursor is put back.
    const appended = anchored.find((edit) => wouldDrag(edit, selection));
    if (accepted && appended && document.version === version + 1)
      pullBack(editor, selection, appended);
    return accepted;
  } catch {
    return false;
  }
}

/** Whether an insertion would stretch a selection, or carry a cursor off its line. */
function wouldDrag({ range, newText }: TextEdit, selection: Selection): boolean {
  if (!(range.isEmpty && range.start.isEqual(selection.end))) return false;
  return !selection.isEmpty || (range.start.character > 0 && /^\r?\n/.test(newText));
}

/** The same insertion as a replacement of the character after it, which leaves cursors alone. */
function anchoredAhead(document: TextDocument, { range, newText }: TextEdit): TextEdit {
  const { line, character } = range.start;
  const { text, rangeIncludingLineBreak } = document.lineAt(line);
  const [next] = text.slice(character);
  const end = next ? range.end.translate(0, next.length) : rangeIncludingLineBreak.end;
  const widened = range.with({ end });
  return new TextEdit(widened, newText + document.getText(widened));
}

/** Ends the selection, which was `old`, where the text that was appended to the file begins. */
function pullBack(editor: TextEditor, old: Selection, appended: TextEdit): void {
  const { document, selection } = editor;
  const ending = document.eol === EndOfLine.CRLF ? "\r\n" : "\n";
  const length = appended.newText.replace(/\r?\n/g, ending).length;
  const end = document.positionAt(document.getText().length - length);
  const start = old.isEmpty ? end : selection.start;
  editor.selection = old.isReversed ? new Selection(end, start) : new Selection(start, end);
}
