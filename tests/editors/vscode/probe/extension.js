// Answers one JSON line, `[method, ...arguments]`, per connection to the test's private socket.

const { rmSync } = require("node:fs");
const { createServer } = require("node:net");
const { createInterface } = require("node:readline");
const vscode = require("vscode");

const { commands, languages, window, workspace, Selection, Uri } = vscode;

const documentAt = (path) => workspace.textDocuments.find(({ uri }) => uri.fsPath === path);
const tabs = () => window.tabGroups.all.flatMap((group) => group.tabs);

const methods = {
  command: async (...args) => void (await commands.executeCommand(...args)),
  ask: (...args) => commands.executeCommand(...args),

  async open(path, viewColumn) {
    await window.showTextDocument(Uri.file(path), { preview: false, viewColumn });
  },

  selectAll(selections) {
    window.activeTextEditor.selections = selections.map((one) => new Selection(...one));
  },

  async select(...positions) {
    window.activeTextEditor.selection = new Selection(...positions);
    await commands.executeCommand("workbench.action.focusActiveEditorGroup");
  },

  async configure(settings) {
    for (const [name, value] of Object.entries(settings)) {
      await workspace.getConfiguration().update(name, value ?? undefined, true);
    }
  },

  buffer(path) {
    const document = documentAt(path);
    return document ? { text: document.getText(), dirty: document.isDirty } : null;
  },

  cursor() {
    if (!window.activeTextEditor) return [""];
    const { document, selection } = window.activeTextEditor;
    const { anchor, active } = selection;
    return [document.uri.fsPath, anchor.line, anchor.character, active.line, active.character];
  },

  tabs: () => tabs().map((tab) => tab.label),

  compared() {
    const input = window.tabGroups.activeTabGroup.activeTab?.input;
    const text = (uri) => workspace.textDocuments.find((one) => `${one.uri}` === `${uri}`)?.getText();
    const diffs = input?.textDiffs ?? (input?.modified ? [input] : []);
    return diffs.map(({ original, modified }) => [modified.path, text(original), text(modified)]);
  },

  problems: () => languages.getDiagnostics().flatMap(([, found]) => found).length,
  clipboard: (text) => (text ? vscode.env.clipboard.writeText(text) : vscode.env.clipboard.readText()),

  async closeAll() {
    for (const tab of tabs().filter(({ isDirty }) => isDirty)) {
      await window.showTextDocument(tab.input.uri, { viewColumn: tab.group.viewColumn });
      await commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
    }
    await commands.executeCommand("workbench.action.closeAllGroups");
    await commands.executeCommand("notifications.clearAll");
  },
};

exports.activate = () => {
  rmSync(process.env.PROBE_SOCKET, { force: true });
  createServer((socket) => {
    socket.on("error", () => {});
    createInterface(socket).once("line", async (line) => {
      const [method, ...args] = JSON.parse(line);
      try {
        socket.end(JSON.stringify({ result: (await methods[method](...args)) ?? null }));
      } catch (error) {
        socket.end(JSON.stringify({ error: error.stack }));
      }
    });
  }).listen(process.env.PROBE_SOCKET);
};
