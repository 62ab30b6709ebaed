/** The activity view's rows: warnings, then each run with its files and operations, then the rest. */

/** @import { FileDiff, History, Hunk, Operation, Part, Run, RunDiff, RunFile, Warning } from "./protocol" */

const { posix } = require("node:path");
const {
  ThemeColor,
  ThemeIcon,
  TreeItem,
  TreeItemCollapsibleState,
  Uri,
  workspace,
} = require("vscode");
const { headline } = require("./warnings");
const { clock, counted, describeFile, describeHunk, joined, lineCounts } = require("./words");
const { goToCommand } = require("./workbench");

const { Collapsed, Expanded } = TreeItemCollapsibleState;
const LONGEST_OPEN_GROUP = 20;
const FADED = new ThemeColor("disabledForeground");
const ALARMING = new ThemeColor("list.warningForeground");

/** @type {Record<string, string>} */
const ICONS = { copy: "copy", cut: "remove", paste: "add", move: "arrow-swap", undo: "discard" };

/** Its `contextValue` lists its buttons, for the menus in package.json. */
class Row extends TreeItem {
  /** @type {Row | undefined} */
  parent;
  /** @type {Row[]} The children that it was last drawn with. */
  drawn = [];
  /** @type {() => Row[] | Promise<Row[]>} */
  children = () => [];
  /** @type {number | undefined} With `part`, what Keep and Undo act on. */
  run;
  /** @type {Part} */
  part = {};
  /** @type {number | undefined} The operation that it stands for, or warns of. */
  op;
  /** @type {number | undefined} The undo that Redo takes back. */
  redo;

  /** @param {string} id @param {string} label @param {Partial<Row>} fields */
  static of(id, label, fields) {
    return Object.assign(new Row(label), { id }, fields);
  }
}

/**
 * @param {Warning[]} warnings
 * @param {Run[]} runs
 * @param {History} history
 * @param {(run: number) => Promise<RunDiff | undefined>} diffOf
 */
function topRows(warnings, runs, { operations, refused = [] }, diffOf) {
  // An undo has no row of its own, which would shift the others. It changes the row that it undid.
  const listed = operations.filter(({ undoes }) => !undoes?.length);
  const known = new Set(runs.map(({ run }) => run));
  const others = listed.filter(({ run }) => run === undefined || !known.has(run));
  /** @param {Operation[]} some */
  const rowsOf = (some) => some.map((one) => operationRow(one, operations));
  const runRows = runs.map((run) =>
    runRow(run, rowsOf(listed.filter((one) => one.run === run.run)), diffOf),
  );
  // The refused edits stand among the runs, by the time of the newest.
  const lastRefusal = Math.max(...refused.map(({ time }) => Date.parse(time)));
  const newer = runs.filter(({ time }) => Date.parse(time) > lastRefusal).length;
  return [
    ...warnings.map(warningRow),
    ...runRows.slice(0, newer),
    ...group("refused", counted(refused.length, "refused edit"), refused.map(refusedRow)),
    ...runRows.slice(newer),
    ...group("others", counted(others.length, "other operation"), rowsOf(others)),
  ];
}

/** @param {string} id @param {string} label @param {Row[]} rows */
function group(id, label, rows) {
  const collapsibleState = rows.length > LONGEST_OPEN_GROUP ? Collapsed : Expanded;
  return rows.length > 0 ? [Row.of(id, label, { collapsibleState, children: () => rows })] : [];
}

/** @param {Warning} warning */
function warningRow(warning) {
  const { op, message } = warning;
  return Row.of(`warning ${op}`, headline(warning), {
    op,
    description: `#${op}`,
    tooltip: message,
    iconPath: new ThemeIcon("warning", ALARMING),
    contextValue: "warning",
    command: goToCommand("Show Where", warning),
  });
}

/**
 * @param {Run} listing
 * @param {Row[]} operations
 * @param {(run: number) => Promise<RunDiff | undefined>} diffOf
 */
function runRow(listing, operations, diffOf) {
  const { run, agent, time, files, kept, undone, redo } = listing;
  const id = `run ${run}`;
  const pending = files.length > 0;
  const settled = (undone && "undone") || (kept && "kept") || "nothing pending";
  const description = joined(pending ? lineCounts(listing) : settled, agent, clock(time));
  const count = counted(listing.operations.length, "operation");
  return Row.of(id, `Run ${run}`, {
    run,
    redo,
    description,
    tooltip: `Run ${run}: ${count}, with ${counted(files.length, "file")} pending\n${description}`,
    iconPath: new ThemeIcon("diff-multiple", pending ? undefined : FADED),
    contextValue: joined(
      pending ? "pending" : undone && "undone",
      redo !== undefined && "redoable",
    ),
    command: pending ? showCommand(run, {}) : undefined,
    collapsibleState: pending ? Expanded : Collapsed,
    children: () => [
      ...files.map((file) => fileRow(run, file, diffOf)),
      ...group(`${id} operations`, count, operations),
    ],
  });
}

/**
 * @param {number} run
 * @param {RunFile} file
 * @param {(run: number) => Promise<RunDiff | undefined>} diffOf
 */
function fileRow(run, file, diffOf) {
  const { uri, name, conflict, added, removed } = file;
  const folder = posix.dirname(name);
  const remarks = [lineCounts(file), conflict && "conflict", ...describeFile(file)];
  return Row.of(`run ${run} ${uri}`, posix.basename(name), {
    run,
    part: { uri },
    description: joined(...remarks, folder !== "." && folder),
    tooltip: `${name}\n${joined(...remarks)}`,
    resourceUri: Uri.parse(uri),
    iconPath: file.folder ? ThemeIcon.Folder : ThemeIcon.File,
    contextValue: "pending",
    command: showCommand(run, { uri }),
    collapsibleState: added + removed > 0 ? Collapsed : undefined,
    async children() {
      const diff = (await diffOf(run))?.files.find((one) => one.uri === uri);
      return diff ? hunkRows(run, diff) : [];
    },
  });
}

/** @param {number} run @param {FileDiff} file */
function hunkRows(run, file) {
  const lines = { before: file.before.split("\n"), after: file.after.split("\n") };

  /** Its first line that is not blank, new for choice. @param {Hunk} hunk */
  function excerpt(hunk) {
    const texts = /** @type {const} */ (["after", "before"]).flatMap((side) =>
      lines[side].slice(hunk[side].line - 1, hunk[side].line - 1 + hunk[side].count),
    );
    return texts
      .find((text) => text.trim())
      ?.trim()
      .slice(0, 200);
  }

  return file.hunks.map((hunk) => {
    const part = { uri: file.uri, hunk: hunk.id };
    const counts = lineCounts({ added: hunk.after.count, removed: hunk.before.count });
    return Row.of(`run ${run} ${file.uri} ${hunk.id}`, `Line ${hunk.after.line}`, {
      run,
      part,
      description: joined(counts, ...describeHunk(hunk), excerpt(hunk)),
      iconPath: hunk.conflict ? new ThemeIcon("warning", ALARMING) : new ThemeIcon("diff"),
      contextValue: "pending",
      command: showCommand(run, part),
    });
  });
}

/**
 * A file or hunk that has nothing pending any more, to stand where it stood.
 * @param {Row} row
 * @param {{ state: string, redo?: number }} outcome
 */
function settledRow({ id = "", label, run, part, collapsibleState }, { state, redo }) {
  return Row.of(id, String(label), {
    run,
    part,
    redo,
    collapsibleState,
    description: state,
    iconPath: new ThemeIcon(state === "undone" ? "discard" : "check", FADED),
    contextValue: redo === undefined ? "" : "undone redoable",
  });
}

/** @param {Operation} operation @param {Operation[]} all */
function operationRow(operation, all) {
  const { op, tool, summary, label = summary, undone, undoable, kept, files } = operation;
  const id = `operation ${op} ${operation.time}`;
  const undo = undone ? all.find((one) => one.op === operation.redo) : undefined;
  // Taking back an undo of several operations would bring back more than this row.
  const redo = undo?.undoes?.length === 1 ? undo.op : undefined;
  const state = undone ? `undone${undo ? ` by ${who(undo)} in #${undo.op}` : ""}` : kept && "kept";
  const description = joined(state, who(operation), clock(operation.time));
  /** @param {string} uri */
  const goTo = (uri) => ({ title: "Go To", command: "tephra.goToOperation", arguments: [op, uri] });
  const places = files.map(({ uri }) => {
    const resourceUri = Uri.parse(uri);
    const name = workspace.asRelativePath(resourceUri);
    return Row.of(`${id} ${uri}`, name, { resourceUri, command: goTo(uri) });
  });
  return Row.of(id, `#${op} ${label}`, {
    op,
    redo,
    description,
    tooltip: `${summary}\n${description}`,
    iconPath: new ThemeIcon(ICONS[tool] ?? "edit", undone ? FADED : undefined),
    contextValue: joined(
      !tool.startsWith("copy") && "edit",
      undoable ? "undoable" : undone && "undone",
      redo !== undefined && "redoable",
    ),
    command: files[0] && goTo(files[0].uri),
    collapsibleState: files.length > 1 ? Collapsed : undefined,
    children: () => places,
  });
}

/** @param {NonNullable<History["refused"]>[number]} edit @param {number} index */
function refusedRow({ time, agent, label, reason }, index) {
  const description = joined(reason, agent, clock(time));
  return Row.of(`refused ${time} ${index}`, label, {
    description,
    tooltip: `${label}\n${description}`,
    iconPath: new ThemeIcon("circle-slash", FADED),
  });
}

/** @param {Operation} operation */
function who({ human, agent }) {
  return human ? "you" : agent;
}

/** @param {number} run @param {Part} part */
function showCommand(run, part) {
  return { title: "Show Changes", command: "tephra.diffRun", arguments: [run, part] };
}

exports.Row = Row;
exports.settledRow = settledRow;
exports.topRows = topRows;
