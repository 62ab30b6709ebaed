/** Review mode: an edit waits until the human accepts or rejects its diff. */

/** @import { Hub } from "./hub" */
/** @import { ReviewParams } from "./protocol" */

const { randomUUID } = require("node:crypto");
const { commands, Uri, window } = require("vscode");
const { DiffTabs, shownBy } = require("./diffs");
const { besideTheHuman } = require("./messages");
const { statusItem, URGENT } = require("./status");
const { toast } = require("./toasts");
const { plain } = require("./words");
const { setContext } = require("./workbench");

/** @typedef {ReviewParams & { answer(accepted: boolean): void }} Question */

/** @param {Hub} hub */
function serveReviews(hub) {
  const tabs = new DiffTabs("tephra-review");
  /** @type {Map<string, Question>} By the key of its tab, oldest first. */
  const questions = new Map();
  const countdown = statusItem("review", "Tephra: Time Left to Review", "tephra.answerReview");
  countdown.backgroundColor = URGENT;
  /** @type {NodeJS.Timeout | undefined} */
  let ticker;

  /** @param {ReviewParams} params */
  async function ask(params) {
    const key = randomUUID();
    /** @type {PromiseWithResolvers<boolean>} */
    const { promise: verdict, resolve: answer } = Promise.withResolvers();
    questions.set(key, { ...params, answer });
    try {
      tick();
      const beside = { viewColumn: besideTheHuman(), preserveFocus: true, preview: false };
      // Moving or deleting a file has a summary, but no diff.
      if (params.files.length > 0) await tabs.open(params, "Review", beside, key);
      const options = { until: verdict, insist: true };
      const choice = await toast("information", prompt(params), ["Accept", "Reject"], options);
      if (choice) answer(choice === "Accept");
      return { accepted: await verdict };
    } finally {
      questions.delete(key);
      tick();
      void tabs.close(key);
    }
  }

  /** Shows the time that is left for the oldest question. */
  function tick() {
    clearTimeout(ticker);
    void setContext("reviewing", questions.size > 0);
    const [question] = questions.values();
    if (!question) return countdown.hide();
    const seconds = Math.max(0, Math.ceil((question.deadline - Date.now()) / 1000));
    const others = questions.size > 1 ? ` (and ${questions.size - 1} more)` : "";
    countdown.text = `$(watch) Review: ${seconds} s left${others}`;
    countdown.tooltip = plain(prompt(question));
    countdown.show();
    ticker = setTimeout(tick, 1000);
  }

  async function answerOldest() {
    const [question] = questions.values();
    const title = question && plain(prompt(question));
    const choice = title && (await window.showQuickPick(["Accept", "Reject"], { title }));
    if (choice) question.answer(choice === "Accept");
  }

  /**
   * A tab's button gives its URI. The palette gives nothing.
   * @param {unknown} target
   * @param {boolean} accepted
   */
  function answer(target, accepted) {
    const named = target instanceof Uri ? tabs.keyOf(target) : undefined;
    const key = named ?? keyOnScreen() ?? [...questions.keys()].at(-1);
    if (key) questions.get(key)?.answer(accepted);
  }

  function keyOnScreen() {
    const groups = [window.tabGroups.activeTabGroup, ...window.tabGroups.all];
    return groups.map((group) => tabs.keyOf(shownBy(group.activeTab))).find(Boolean);
  }

  return [
    tabs,
    countdown,
    hub.on("tephra/review", ask),
    hub.on("tephra/reviewEnded", ({ id }) => {
      for (const question of questions.values()) if (question.id === id) question.answer(false);
    }),
    hub.onReset(() => {
      for (const question of questions.values()) question.answer(false);
      // A reload of the window brings back the tabs, but not their questions.
      void tabs.closeAll();
    }),
    commands.registerCommand("tephra.answerReview", answerOldest),
    commands.registerCommand("tephra.acceptEdit", (target) => answer(target, true)),
    commands.registerCommand("tephra.rejectEdit", (target) => answer(target, false)),
  ];
}

/** @param {ReviewParams} params */
function prompt({ agent, label, deadline }) {
  return `${agent} wants to ${label}. Answer by ${new Date(deadline).toLocaleTimeString()}.`;
}

exports.serveReviews = serveReviews;
