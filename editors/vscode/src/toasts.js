/**
 * Notifications with buttons, which can be taken off the screen when their question is over.
 *
 * VS Code cannot close one notification for an extension. It can only put all of them away under
 * the bell, and it replaces one that is raised again with the same words.
 */

const { commands, window } = require("vscode");
const { plain } = require("./words");

// VS Code puts a notification away by itself after a little longer than this.
const ON_SCREEN_MS = 9000;

const SHOW = {
  error: window.showErrorMessage,
  warning: window.showWarningMessage,
  information: window.showInformationMessage,
};

/** @type {Set<() => void>} For each of ours that is on the screen, what raises it again. */
const onScreen = new Set();

/**
 * Resolves to the button that was pressed, or to undefined if the notification was closed.
 * @param {keyof typeof SHOW} severity
 * @param {string} message
 * @param {string[]} buttons
 * @param {{ until?: Promise<unknown>, insist?: boolean }} options `until` ends the question, and
 *   `insist` keeps it on the screen until then.
 * @returns {Promise<string | undefined>}
 */
async function toast(severity, message, buttons = [], { until, insist } = {}) {
  /** @type {PromiseWithResolvers<string | undefined>} */
  const { promise: answer, resolve } = Promise.withResolvers();
  let raisings = 0;
  let isOver = false;

  async function raise() {
    const raising = ++raisings;
    const choice = await SHOW[severity](plain(message), ...buttons);
    if (choice && isOver) void toast("information", "Tephra: that question is no longer open.");
    else if (choice || raising === raisings) resolve(choice);
  }

  void raise();
  onScreen.add(raise);
  const timer = insist
    ? setInterval(raise, ON_SCREEN_MS)
    : setTimeout(() => onScreen.delete(raise), ON_SCREEN_MS);
  const WITHDRAWN = Symbol();
  const outcome = await Promise.race(until ? [answer, until.then(() => WITHDRAWN)] : [answer]);
  isOver = true;
  clearTimeout(timer);
  onScreen.delete(raise);
  if (outcome !== WITHDRAWN) return answer;
  void putAway();
  return undefined;
}

async function putAway() {
  await commands.executeCommand("notifications.hideToasts");
  for (const raise of onScreen) raise();
}

exports.toast = toast;
