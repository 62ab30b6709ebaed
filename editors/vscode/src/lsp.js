/** Between VS Code's values and LSP's. Both count columns in UTF-16 units. */

/** @import * as protocol from "./protocol" */

const { env, Range, version, workspace } = require("vscode");
const { settings } = require("./settings");

const PLUGIN_VERSION = 1;

const CAPABILITIES = {
  general: { positionEncodings: ["utf-16"] },
  textDocument: { synchronization: { didSave: true }, codeAction: {}, codeLens: {} },
  window: { showDocument: { support: true }, showMessage: {} },
  workspace: {
    applyEdit: true,
    codeLens: { refreshSupport: true },
    fileOperations: { didRename: true },
    workspaceEdit: {
      documentChanges: true,
      normalizesLineEndings: true,
      resourceOperations: ["rename"],
    },
    workspaceFolders: true,
  },
};

function initializeParams() {
  return {
    processId: process.pid,
    clientInfo: { name: env.appName, version },
    capabilities: CAPABILITIES,
    initializationOptions: { plugin: PLUGIN_VERSION, restoresUnsaved: true, ...settings() },
    rootUri: null,
    workspaceFolders: workspace.workspaceFolders?.map(toLspFolder) ?? null,
  };
}

/** @param {import("vscode").WorkspaceFolder} folder */
function toLspFolder({ uri, name }) {
  return { uri: uri.toString(), name };
}

/** @param {Range} range @returns {protocol.Range} */
function toLspRange({ start, end }) {
  return {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
}

/** @param {protocol.Range} range */
function fromLspRange({ start, end }) {
  return new Range(start.line, start.character, end.line, end.character);
}

exports.initializeParams = initializeParams;
exports.toLspFolder = toLspFolder;
exports.toLspRange = toLspRange;
exports.fromLspRange = fromLspRange;
