/** Applies the hub's edits exactly, and answers truthfully. */

/** @import { TextDocument, TextEditor } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { Deadline, EditParams, EditResult } from "./protocol" */

const { EndOfLine, Selection, TextEdit, WorkspaceEdit, workspace } = require("vscode");
const { fromLspRange } = require("./lsp");
const { rename } = require("./renames");
const { before, catchUp, editorOf, openDocument } = require("./workbench");

const DEFAULT_PATIENCE_MS = 4000;
// A window that answered this recently is taken to be awake, which spares retries a round trip.
const AWAKE_MS = 500;

/** @param {string} failureReason */
const refusal = (failureReason) => ({ applied: false, failureReason });

/** @param {Hub} hub */
function applyEdits(hub) {
  let lastAnswer = 0;

  /** @param {EditParams} params @returns {Promise<EditResult>} */
  async function attempt(params) {
    const deadline = params.deadline ?? Date.now() + DEFAULT_PATIENCE_MS;
    const [change, ...others] = params.edit.documentChanges ?? [];
    if (!change || others.length > 0) return refusal("an edit must be for one document");
    // An edit cannot be withdrawn once the window has it, so a frozen window is given none.
    if (Date.now() - lastAnswer > AWAKE_MS) await before(deadline, catchUp());
    if (Date.now() >= deadline) return refusal("expired");
    if ("oldUri" in change) return rename(hub, change, deadline);

    const document = openDocument(change.textDocument.uri);
    if (document?.version !== change.textDocument.version) return refusal("stale");
    const edits = change.edits.map((edit) => new TextEdit(fromLspRange(edit.range), edit.newText));
    return handOver(document, edits, deadline);
  }

  /** @param {TextDocument} document @param {TextEdit[]} edits @param {Deadline} deadline */
  async function handOver(document, edits, deadline) {
    const { version } = document;
    const accepted = await before(deadline, apply(document, edits));
    // It may land yet. A yes with no change to show for it makes the hub keep watching.
    if (accepted === undefined) return { applied: true };
    lastAnswer = Date.now();
    if (document.version !== version) return accepted ? { applied: true } : refusal("stale");
    // A read-only editor says yes, and does nothing.
    return refusal(document.isClosed ? "stale" : "the file is read-only there");
  }

  return hub.on("workspace/applyEdit", attempt);
}

/**
 * On both routes the window checks the document's version, and makes one undo step.
 * @param {TextDocument} document
 * @param {TextEdit[]} edits
 */
async function apply(document, edits) {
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

/** @param {TextEditor} editor @param {TextEdit[]} edits */
async function applyInEditor(editor, edits) {
  const { document, selection, selections } = editor;
  const { version } = document;
  /** @param {TextEdit} edit */
  const drags = (edit) => selections.some((one) => wouldDrag(edit, one));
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

/**
 * Whether an insertion would stretch a selection, or carry a cursor off its line.
 * @param {TextEdit} edit
 * @param {Selection} selection
 */
function wouldDrag({ range, newText }, selection) {
  if (!(range.isEmpty && range.start.isEqual(selection.end))) return false;
  return !selection.isEmpty || (range.start.character > 0 && /^\r?\n/.test(newText));
}

/**
 * The same insertion as a replacement of the character after it, which leaves cursors alone.
 * @param {TextDocument} document
 * @param {TextEdit} edit
 */
function anchoredAhead(document, { range, newText }) {
  const { line, character } = range.start;
  const { text, rangeIncludingLineBreak } = document.lineAt(line);
  const [next] = text.slice(character);
  const end = next ? range.end.translate(0, next.length) : rangeIncludingLineBreak.end;
  const widened = range.with({ end });
  return new TextEdit(widened, newText + document.getText(widened));
}

/**
 * Ends the selection, which was `old`, where the text that was appended to the file begins.
 * @param {TextEditor} editor
 * @param {Selection} old
 * @param {TextEdit} appended
 */
function pullBack(editor, old, appended) {
  const { document, selection } = editor;
  const ending = document.eol === EndOfLine.CRLF ? "\r\n" : "\n";
  const length = appended.newText.replace(/\r?\n/g, ending).length;
  const end = document.positionAt(document.getText().length - length);
  const start = old.isEmpty ? end : selection.start;
  editor.selection = old.isReversed ? new Selection(end, start) : new Selection(start, end);
}

exports.applyEdits = applyEdits;
