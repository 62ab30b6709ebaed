/** The hub's code lenses and code actions. */

/** @import { Hub } from "./hub" */
/** @import * as protocol from "./protocol" */

const { CodeLens, EventEmitter, languages } = require("vscode");
const { identify } = require("./buffers");
const { fromLspRange, toLspRange } = require("./lsp");

const FILES = { scheme: "file" };

/** @param {Hub} hub */
function offerActions(hub) {
  /** @type {EventEmitter<void>} */
  const outdated = new EventEmitter();
  return [
    outdated,
    hub.on("workspace/codeLens/refresh", () => outdated.fire()),
    hub.onReset(() => outdated.fire()),
    languages.registerCodeLensProvider(FILES, {
      onDidChangeCodeLenses: outdated.event,
      async provideCodeLenses(document) {
        /** @type {protocol.CodeLens[] | undefined} */
        const found = await hub.query("textDocument/codeLens", {
          textDocument: identify(document),
        });
        return found?.map(({ range, command }) => new CodeLens(fromLspRange(range), command));
      },
    }),
    languages.registerCodeActionsProvider(FILES, {
      provideCodeActions: (document, range, { only, triggerKind }) =>
        hub.query("textDocument/codeAction", {
          textDocument: identify(document),
          range: toLspRange(range),
          context: { diagnostics: [], only: only && [only.value], triggerKind },
        }),
    }),
  ];
}

exports.offerActions = offerActions;
