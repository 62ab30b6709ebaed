/** Keep and Undo above each hunk of a run's diff, and the file's own beside the first. */

/** @import { Command } from "vscode" */
/** @import { FileDiff, Hunk, Part } from "./protocol" */

const { CodeLens, Range } = require("vscode");
const { describeFile, describeHunk, plain } = require("./words");
const { goToCommand } = require("./workbench");

/** @param {number} run @param {FileDiff} file @param {number} lineCount */
function lensesOf(run, file, lineCount) {
  const { uri, hunks } = file;

  /** @param {Part} part @param {string} noun @returns {Command[]} */
  const keepAndUndo = (part, noun) => [
    { title: `Keep${noun}`, command: "tephra.keepChange", arguments: [{ run, part }] },
    { title: `Undo${noun}`, command: "tephra.undoChange", arguments: [{ run, part }] },
  ];

  /** @param {Hunk} hunk */
  function ofHunk(hunk) {
    const { moved } = hunk;
    const place = moved ?? { uri, line: hunk.after.line };
    const remarks = describeHunk(hunk).map((text) => goToCommand(plain(text), place));
    return [...keepAndUndo({ uri, hunk: hunk.id }, ""), ...remarks];
  }

  const firstLine = hunks[0]?.after.line ?? 1;
  const ofFile = [
    ...keepAndUndo({ uri }, " File"),
    ...(file.change === "deleted" ? [] : [goToCommand("Open", { uri, line: firstLine })]),
    ...describeFile(file).map((text) => ({ title: plain(text), command: "" })),
  ];

  /** @param {number} line @param {Command[]} buttons */
  function above(line, buttons) {
    const index = Math.min(line, lineCount) - 1;
    return buttons.map((button) => new CodeLens(new Range(index, 0, index, 0), button));
  }

  return [
    ...hunks.flatMap((hunk) => above(hunk.after.line, ofHunk(hunk))),
    ...above(firstLine, ofFile),
  ];
}

exports.lensesOf = lensesOf;
