/** Offers `tephra mcp` to VS Code's own agent. */

const { EventEmitter, lm, McpStdioServerDefinition, workspace } = require("vscode");
const { onSettingChanged, program } = require("./settings");

function offerMcpServer() {
  // An editor that is built on VS Code may have an agent of its own, and lack this API.
  if (!lm?.registerMcpServerDefinitionProvider) return [];
  /** @type {EventEmitter<void>} */
  const changed = new EventEmitter();
  return [
    changed,
    workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    onSettingChanged("tephra.command", () => changed.fire()),
    lm.registerMcpServerDefinitionProvider("tephra", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: definitions,
    }),
  ];
}

/** The workspace's folders are the agent's roots. With none, it would have nothing to work on. */
function definitions() {
  const folders = (workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  const roots = folders.flatMap(({ uri }) => ["--root", uri.fsPath]);
  return roots.length ? [new McpStdioServerDefinition("Tephra", program(), ["mcp", ...roots])] : [];
}

exports.offerMcpServer = offerMcpServer;
