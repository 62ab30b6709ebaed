/** Makes text fit for display. */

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

exports.counted = counted;
exports.plain = plain;
