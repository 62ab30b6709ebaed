/** Keeps a warning in the status bar while some moved text is in neither file, or in both. */

/** @import { Hub } from "./hub" */
/** @import { Warning } from "./protocol" */

const { commands, window } = require("vscode");
const { statusItem, URGENT } = require("./status");
const { counted, plain } = require("./words");
const { goTo } = require("./workbench");

const KINDS = {
  lost: { headline: "Moved text is in neither file", remedy: "Restore It" },
  doubled: { headline: "Moved text is in both files", remedy: "Remove the Pasted Copy" },
};

/** @param {Hub} hub */
function showWarnings(hub) {
  const item = statusItem("warning", "Tephra: Warnings", "tephra.settleWarning");
  item.backgroundColor = URGENT;

  function update() {
    const [only, ...others] = hub.warnings;
    if (!only) return item.hide();
    const several = `${counted(hub.warnings.length, "move")} half undone`;
    item.text = `$(warning) ${others.length > 0 ? several : headline(only)}`;
    item.tooltip = plain(hub.warnings.map(({ message }) => message).join("\n"));
    item.show();
  }

  async function settle() {
    const choices = hub.warnings.flatMap(({ op, kind, message, uri, line }) => {
      const description = `#${op}`;
      const restore = () => hub.run("tephra.restore", op);
      return [
        { label: KINDS[kind].remedy, description, detail: plain(message), act: restore },
        { label: "Show Where", description, act: () => goTo(uri, line) },
        { label: "Dismiss", description, act: () => hub.run("tephra.dismiss", op) },
      ];
    });
    const choice = await window.showQuickPick(choices, { title: "Tephra" });
    await choice?.act();
  }

  return [item, hub.onStatus(update), commands.registerCommand("tephra.settleWarning", settle)];
}

/** @param {Warning} warning */
function headline({ kind }) {
  return KINDS[kind].headline;
}

exports.headline = headline;
exports.showWarnings = showWarnings;
