/** Shows where agents pasted and cut. The labels are the hub's code lenses. */

/** @import { DecorationOptions, Range, TextDocument, TextEditor } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { Mark, MarksParams } from "./protocol" */

const {
  DecorationRangeBehavior,
  MarkdownString,
  OverviewRulerLane,
  ThemeColor,
  window,
} = require("vscode");
const { fromLspRange } = require("./lsp");
const { plain } = require("./words");
const { openDocument } = require("./workbench");

const PASTED = new ThemeColor("tephra.pastedMark");
const CUT = new ThemeColor("tephra.cutMark");
const pasted = {
  backgroundColor: new ThemeColor("tephra.pastedBackground"),
  overviewRulerColor: PASTED,
  borderColor: PASTED,
};
const cut = { overviewRulerColor: CUT, borderColor: CUT };

const STYLES = {
  pastedLines: { ...pasted, isWholeLine: true },
  pastedText: { ...pasted, borderWidth: "0 0 1px 0", borderStyle: "solid" },
  cutLines: { ...cut, isWholeLine: true, borderWidth: "1px 0 0 0", borderStyle: "dashed" },
  cutText: { ...cut, before: { contentText: "✂", color: CUT } },
};

/** @typedef {keyof typeof STYLES} Style */

/** @param {Hub} hub */
function showMarks(hub) {
  /** @type {WeakMap<TextDocument, MarksParams>} */
  let latest = new WeakMap();
  const types = Object.entries(STYLES).map(([style, options]) => ({
    style,
    type: window.createTextEditorDecorationType({
      ...options,
      overviewRulerLane: OverviewRulerLane.Center,
      rangeBehavior: DecorationRangeBehavior.ClosedClosed,
    }),
  }));

  /** @param {TextEditor} editor */
  function draw(editor) {
    const { version, marks = [] } = latest.get(editor.document) ?? {};
    // What is drawn follows typing by itself, until the hub sends marks for the new text.
    if (marks.length > 0 && version !== editor.document.version) return;
    const decorations = marks.map((mark) => decoration(mark, fromLspRange(mark.range)));
    for (const { style, type } of types) {
      editor.setDecorations(
        type,
        decorations.filter((one) => one.style === style),
      );
    }
  }

  return [
    ...types.map(({ type }) => type),
    hub.on("tephra/marks", (params) => {
      const document = openDocument(params.uri);
      if (!document) return;
      latest.set(document, params);
      window.visibleTextEditors.filter((editor) => editor.document === document).forEach(draw);
    }),
    hub.onReset(() => {
      latest = new WeakMap();
      window.visibleTextEditors.forEach(draw);
    }),
    window.onDidChangeVisibleTextEditors((editors) => editors.forEach(draw)),
  ];
}

/** @param {Mark} mark @param {Range} range @returns {DecorationOptions & { style: Style }} */
function decoration(mark, range) {
  const hoverMessage = mark.label ? new MarkdownString().appendText(plain(mark.label)) : undefined;
  const wholeLines = range.start.character === 0 && range.end.character === 0;
  if (mark.kind === "cut") {
    return { style: wholeLines ? "cutLines" : "cutText", range, hoverMessage };
  }
  if (!wholeLines || range.isEmpty) return { style: "pastedText", range, hoverMessage };
  // The range ends at the start of the next line, which must stay unmarked.
  const lines = range.with({ end: range.end.translate(-1) });
  return { style: "pastedLines", range: lines, hoverMessage };
}

exports.showMarks = showMarks;
