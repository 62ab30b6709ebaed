/** The `tephra.*` settings. */

const { ConfigurationTarget, workspace } = require("vscode");

const section = () => workspace.getConfiguration("tephra");

function program() {
  return section().get("command", "") || "tephra";
}

function settings() {
  const values = section();
  return {
    save: values.get("save", "clean"),
    follow: values.get("follow", false),
    review: values.get("review", false),
  };
}

/** @param {string} name @param {() => void} listener */
function onSettingChanged(name, listener) {
  return workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(name)) listener();
  });
}

/**
 * Writes to the workspace's settings only if they would hide the user's.
 * @param {"follow" | "review"} name
 */
async function toggle(name) {
  const inWorkspace = section().inspect(name)?.workspaceValue !== undefined;
  const target = inWorkspace ? ConfigurationTarget.Workspace : ConfigurationTarget.Global;
  await section().update(name, !settings()[name], target);
}

exports.onSettingChanged = onSettingChanged;
exports.program = program;
exports.settings = settings;
exports.toggle = toggle;
