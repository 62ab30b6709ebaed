/** Makes text fit for display. */

/** @import { Hunk, RunFile } from "./protocol" */

const { posix } = require("node:path");

const LONGEST_LIST = 3;

/**
 * VS Code turns `$(name)` in a label into an icon, and `[text](command:…)` in a notification into
 * a link that runs the command. Agents choose their own names and their files' names, so a
 * zero-width space breaks up both forms.
 * @param {string} text
 */
function plain(text) {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} names */
function listed(names) {
  const more = names.length - LONGEST_LIST;
  return names.slice(0, LONGEST_LIST).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** @param {(string | false | undefined)[]} parts */
function joined(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {string} time */
function clock(time) {
  return new Date(time).toLocaleTimeString([], { timeStyle: "short" });
}

/** @param {{ added: number, removed: number }} change */
function lineCounts({ added, removed }) {
  return `+${added} −${removed}`;
}

/** What happened to a file that its lines do not show. @param {RunFile} file */
function describeFile({ change, from, encoding }) {
  const remarks = change === "edited" ? [] : [from ? `${change} from ${from}` : change];
  return encoding ? [...remarks, `${encoding.from} to ${encoding.to}`] : remarks;
}

/** @param {Hunk} hunk */
function describeHunk({ moved, conflict }) {
  const remarks = moved ? [`moved ${moved.direction} ${posix.basename(moved.name)}`] : [];
  return conflict ? ["conflict: changed since", ...remarks] : remarks;
}

exports.clock = clock;
exports.counted = counted;
exports.describeFile = describeFile;
exports.describeHunk = describeHunk;
exports.joined = joined;
exports.lineCounts = lineCounts;
exports.listed = listed;
exports.plain = plain;
