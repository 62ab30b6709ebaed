/** Review mode: an edit waits until the human accepts or rejects its diff. */

/** @import { Hub } from "./hub" */
/** @import { ReviewParams } from "./protocol" */

const { randomUUID } = require("node:crypto");
const { commands, ProgressLocation, Uri, window } = require("vscode");
const { DiffTabs, shownBy } = require("./diffs");
const { besideTheHuman } = require("./messages");
const { plain } = require("./words");
const { setContext } = require("./workbench");

/** @param {Hub} hub */
function serveReviews(hub) {
  const tabs = new DiffTabs("tephra-review");
  /** @type {Map<string, { id: ReviewParams["id"], answer(accepted: boolean): void }>} */
  const questions = new Map();

  /** @param {ReviewParams} params */
  async function ask(params) {
    const key = randomUUID();
    const verdict = new Promise((answer) => questions.set(key, { id: params.id, answer }));
    try {
      void setContext("reviewing", true);
      const beside = { viewColumn: besideTheHuman(), preserveFocus: true, preview: false };
      // Moving or deleting a file has a summary, but no diff.
      if (params.files.length > 0) await tabs.open(params, "Review", beside, key);
      // Only a progress notification can be taken down again when the review ends elsewhere.
      const title = prompt(params, key);
      const accepted = await window.withProgress(
        { location: ProgressLocation.Notification, title, cancellable: true },
        (_, token) => {
          token.onCancellationRequested(() => questions.get(key)?.answer(false));
          return verdict;
        },
      );
      return { accepted };
    } finally {
      questions.delete(key);
      void setContext("reviewing", questions.size > 0);
      void tabs.close(key);
    }
  }

  /**
   * A link gives a key and a tab's button its URI. The palette gives nothing.
   * @param {unknown} target
   * @param {boolean} accepted
   */
  function answer(target, accepted) {
    const named = target instanceof Uri ? tabs.keyOf(target) : target;
    const key = named ?? keyOnScreen() ?? [...questions.keys()].at(-1);
    if (typeof key === "string") questions.get(key)?.answer(accepted);
  }

  function keyOnScreen() {
    const groups = [window.tabGroups.activeTabGroup, ...window.tabGroups.all];
    return groups.map((group) => tabs.keyOf(shownBy(group.activeTab))).find(Boolean);
  }

  return [
    tabs,
    hub.on("tephra/review", ask),
    hub.on("tephra/reviewEnded", ({ id }) => {
      for (const question of questions.values()) if (question.id === id) question.answer(false);
    }),
    hub.onReset(() => {
      for (const question of questions.values()) question.answer(false);
    }),
    commands.registerCommand("tephra.acceptEdit", (target) => answer(target, true)),
    commands.registerCommand("tephra.rejectEdit", (target) => answer(target, false)),
  ];
}

/** @param {ReviewParams} params @param {string} key */
function prompt({ agent, summary }, key) {
  /** @param {string} text @param {string} command */
  const link = (text, command) =>
    `[${text}](command:${command}?${encodeURIComponent(JSON.stringify([key]))})`;
  const choices = `${link("Accept", "tephra.acceptEdit")} or ${link("Reject", "tephra.rejectEdit")}`;
  return `${choices} this edit by ${plain(`${agent}: ${summary}`)}`;
}

exports.serveReviews = serveReviews;
