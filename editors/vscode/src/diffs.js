/** Shows a diff in a read-only tab. Its text stays in memory. */

/** @import { Tab, TextDocumentShowOptions } from "vscode" */
/** @import { Diff } from "./protocol" */

const { randomUUID } = require("node:crypto");
const { posix } = require("node:path");
const {
  commands,
  Disposable,
  TabInputText,
  TabInputTextDiff,
  Uri,
  window,
  workspace,
} = require("vscode");
const { allTabs } = require("./workbench");

/** The diffs under one URI scheme. A URI's query is the key of its diff. */
class DiffTabs {
  /** @type {Map<string, string>} */
  #texts = new Map();
  #scheme;
  #subscriptions;

  /** @param {string} scheme */
  constructor(scheme) {
    this.#scheme = scheme;
    this.#subscriptions = Disposable.from(
      workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) => this.#texts.get(uri.toString()) ?? "",
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.#texts.delete(uri.toString())),
    );
  }

  /**
   * One file opens in the diff editor. Several share a unified diff, so that none is hidden.
   * @param {Diff} diff
   * @param {string} title
   * @param {TextDocumentShowOptions} options
   * @param {string} key
   */
  async open({ diff, files }, title, options, key = randomUUID()) {
    const [file, ...others] = files;
    if (file && others.length === 0) {
      const name = posix.basename(Uri.parse(file.uri).path);
      const before = this.#hold(key, `/before/${name}`, file.before);
      const after = this.#hold(key, `/after/${name}`, file.after);
      await commands.executeCommand("vscode.diff", before, after, `${title}: ${name}`, options);
    } else {
      await commands.executeCommand(
        "vscode.open",
        this.#hold(key, `/${title}.diff`, diff),
        options,
      );
    }
  }

  /** @param {string} key */
  async close(key) {
    const tabs = allTabs().filter((tab) => this.keyOf(shownBy(tab)) === key);
    await window.tabGroups.close(tabs, true);
  }

  async closeAll() {
    const tabs = allTabs().filter((tab) => this.keyOf(shownBy(tab)));
    await window.tabGroups.close(tabs, true);
  }

  /** @param {Uri | undefined} uri */
  keyOf(uri) {
    return uri?.scheme === this.#scheme ? uri.query : undefined;
  }

  dispose() {
    this.#subscriptions.dispose();
  }

  /** @param {string} key @param {string} path @param {string} text */
  #hold(key, path, text) {
    const uri = Uri.from({ scheme: this.#scheme, path, query: key });
    this.#texts.set(uri.toString(), text);
    return uri;
  }
}

/** @param {Tab | undefined} tab */
function shownBy(tab) {
  if (tab?.input instanceof TabInputTextDiff) return tab.input.modified;
  return tab?.input instanceof TabInputText ? tab.input.uri : undefined;
}

exports.DiffTabs = DiffTabs;
exports.shownBy = shownBy;
