/** A run's pending change in the diff editor. Both sides are read-only, and follow the files. */

/** @import { Tab, TextDocument } from "vscode" */
/** @import { Hub } from "./hub" */
/** @import { FileDiff, Part, RunDiff } from "./protocol" */

const { randomUUID } = require("node:crypto");
const { posix } = require("node:path");
const {
  commands,
  Disposable,
  EventEmitter,
  languages,
  Range,
  TabInputTextDiff,
  Uri,
  window,
  workspace,
} = require("vscode");
const { lensesOf } = require("./runLenses");
const { Refresher } = require("./refresher");
const { allTabs } = require("./workbench");

// The scheme of a whole run's tab, and that of one side of a file.
const RUN = "tephra-run";
const SIDE = "tephra-change";
const REFRESH_MS = 300;

/** @typedef {{ key: string, run: number, uri?: string, side?: "before" | "after" }} Address */

class RunTabs {
  /** @type {Map<number, RunDiff>} The runs that have a tab. */
  #diffs = new Map();
  /** @type {EventEmitter<Uri>} */
  #textChanged = new EventEmitter();
  /** @type {EventEmitter<void>} */
  #lensesChanged = new EventEmitter();
  #refresher = new Refresher(
    () => this.#refresh(),
    () => REFRESH_MS,
  );
  #opening = false;
  #lastTurn = Promise.resolve();
  #hub;
  #subscriptions;

  /** @param {Hub} hub */
  constructor(hub) {
    this.#hub = hub;
    this.#subscriptions = Disposable.from(
      this.#refresher,
      workspace.registerTextDocumentContentProvider(SIDE, {
        onDidChange: this.#textChanged.event,
        provideTextDocumentContent: (uri) => this.#text(addressOf(uri)),
      }),
      languages.registerCodeLensProvider(
        { scheme: SIDE },
        {
          onDidChangeCodeLenses: this.#lensesChanged.event,
          provideCodeLenses: (document) => this.#lenses(document),
        },
      ),
      hub.onActivity(() => this.#refresher.soon()),
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === "file" && this.#diffs.size > 0) this.#refresher.soon();
      }),
      workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme === SIDE) this.#refresher.soon();
      }),
      // Another hub may give the same number to another run.
      hub.onReset(() => {
        this.#diffs.clear();
        void this.#inTurn(() => closeTabs(() => true));
      }),
    );
  }

  /**
   * The whole run opens in the multi-file diff editor, and a file or hunk in the plain one.
   * @param {RunDiff} diff
   * @param {Part} part
   */
  open(diff, part) {
    return this.#inTurn(() => this.#open(diff, part));
  }

  /** After the human has kept or undone something: files with nothing pending leave the tabs. */
  settle() {
    return this.#inTurn(() => this.#settle());
  }

  dispose() {
    this.#subscriptions.dispose();
  }

  /**
   * Tabs open and close one at a time. Two that open at once would each close the other, and one
   * that closes while it loads leaves stray panes in VS Code's multi-file diff editor.
   * @param {() => Promise<void>} work
   */
  #inTurn(work) {
    this.#lastTurn = this.#lastTurn.then(work, work);
    return this.#lastTurn;
  }

  /** @param {RunDiff} diff @param {Part} part */
  async #open(diff, part) {
    this.#show(diff);
    this.#opening = true;
    try {
      await this.#openTab(diff, part);
    } finally {
      this.#opening = false;
      // The run may have changed while its diff waited for its turn.
      this.#refresher.soon();
    }
  }

  /** @param {RunDiff} diff @param {Part} part */
  async #openTab(diff, { uri, hunk }) {
    const { run, agent } = diff;
    const file = uri && fileIn(diff, uri);
    if (file) {
      const line = (file.hunks.find(({ id }) => id === hunk) ?? file.hunks[0])?.after.line ?? 1;
      const { originalUri, modifiedUri } = sidesOf(file, { key: "", run });
      const title = `${posix.basename(file.name)} (Run ${run})`;
      const selection = new Range(line - 1, 0, line - 1, 0);
      await commands.executeCommand("vscode.diff", originalUri, modifiedUri, title, { selection });
      return;
    }
    // A tab's files are fixed when it opens, so a new tab takes the place of the last.
    const key = randomUUID();
    // The public `vscode.changes` gives its tab no URI, so the tab's buttons would know no run.
    await commands.executeCommand("_workbench.openMultiDiffEditor", {
      multiDiffSourceUri: uriOf(RUN, `Run ${run}`, { key, run }),
      title: `Run ${run}: ${agent}`,
      resources: diff.files.map((one) => sidesOf(one, { key, run })),
    });
    await closeTabs((one) => one.run === run && one.key !== "" && one.key !== key);
  }

  async #settle() {
    await this.#refresher.now();
    /** @param {Address} address */
    const isSettled = ({ run, uri }) => !fileIn(this.#diffs.get(run), uri);
    await closeTabs(isSettled);
    const shown = addressesIn(window.tabGroups.activeTabGroup.activeTab);
    const diff = shown[0] && this.#diffs.get(shown[0].run);
    if (diff?.files.length && shown.some(isSettled)) await this.#open(diff, {});
  }

  async #refresh() {
    for (const run of this.#diffs.keys()) {
      const inUse = this.#opening || sides().some(({ uri }) => addressOf(uri).run === run);
      const diff = inUse && (await this.#hub.read("tephra.diffRun", run));
      if (diff) this.#show(diff);
      if (!inUse) this.#diffs.delete(run);
    }
  }

  /** @param {RunDiff} diff */
  #show(diff) {
    const last = this.#diffs.get(diff.run);
    this.#diffs.set(diff.run, diff);
    for (const { uri } of sides()) {
      const address = addressOf(uri);
      const changed = address.run === diff.run && textIn(last, address) !== textIn(diff, address);
      if (changed) this.#textChanged.fire(uri);
    }
    this.#lensesChanged.fire();
  }

  /** @param {Address} address */
  #text(address) {
    return textIn(this.#diffs.get(address.run), address);
  }

  /** @param {TextDocument} document */
  #lenses(document) {
    const { run, uri, side } = addressOf(document.uri);
    const file = side === "after" && fileIn(this.#diffs.get(run), uri);
    return file ? lensesOf(run, file, document.lineCount) : [];
  }
}

/** The run, or the file of one, that a tab with this URI shows. @param {Uri} shown */
function scopeOf(shown) {
  const { run, uri } = addressOf(shown);
  return { run, part: { uri } };
}

/** @param {RunDiff | undefined} diff @param {string | undefined} uri */
function fileIn(diff, uri) {
  return diff?.files.find((file) => file.uri === uri);
}

/** @param {RunDiff | undefined} diff @param {Address} address */
function textIn(diff, { uri, side = "after" }) {
  return fileIn(diff, uri)?.[side] ?? "";
}

/** @param {FileDiff} file @param {Address} tab */
function sidesOf({ uri, name, from }, tab) {
  return {
    originalUri: uriOf(SIDE, from ?? name, { ...tab, uri, side: "before" }),
    modifiedUri: uriOf(SIDE, name, { ...tab, uri, side: "after" }),
  };
}

/** @param {string} scheme @param {string} name @param {Address} address */
function uriOf(scheme, name, address) {
  return Uri.from({ scheme, path: posix.join("/", name), query: JSON.stringify(address) });
}

/** @param {Uri} uri @returns {Address} */
function addressOf(uri) {
  return JSON.parse(uri.query);
}

function sides() {
  return workspace.textDocuments.filter(({ uri }) => uri.scheme === SIDE);
}

/** @param {Tab | undefined} tab */
function addressesIn(tab) {
  const input = /** @type {{ textDiffs?: TabInputTextDiff[] } | undefined} */ (tab?.input);
  const diffs = input instanceof TabInputTextDiff ? [input] : (input?.textDiffs ?? []);
  const uris = diffs.map(({ modified }) => modified).filter(({ scheme }) => scheme === SIDE);
  return uris.map(addressOf);
}

/** Closes the tabs whose every file is unwanted. @param {(address: Address) => boolean} unwanted */
async function closeTabs(unwanted) {
  const tabs = allTabs().filter((tab) => {
    const addresses = addressesIn(tab);
    return addresses.length > 0 && addresses.every(unwanted);
  });
  if (tabs.length > 0) await window.tabGroups.close(tabs, true);
}

exports.RunTabs = RunTabs;
exports.scopeOf = scopeOf;
