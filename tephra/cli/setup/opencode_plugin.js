// Written by `tephra setup opencode`, which overwrites changes to this file.
// It passes opencode's own tool calls to `tephra hook`, which guards the editor's buffers.
import { execFile } from "node:child_process";

const settings = { /* settings */ };

// opencode has no time limit for a plugin, and any error blocks the tool. So this never fails.
function ask(event) {
  return new Promise((resolve) => {
    const options = { timeout: 10_000, killSignal: "SIGKILL" };
    const hook = execFile(settings.program, ["hook", "opencode"], options, (_, output) =>
      resolve(output),
    );
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export const Tephra = async ({ directory }) => {
  const tell = (name, input, args) =>
    ask({
      hook_event_name: name,
      session_id: input.sessionID,
      cwd: directory,
      tool_name: input.tool,
      tool_use_id: input.callID,
      tool_input: args,
    });
  return {
    "chat.message": async (input) => {
      await tell("chat.message", input);
    },
    "tool.execute.before": async (input, output) => {
      if (!settings.before.includes(input.tool)) return;
      const { deny } = await tell("tool.execute.before", input, output.args);
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async (input, output) => {
      if (!settings.after.includes(input.tool)) return;
      const { note } = await tell("tool.execute.after", input, input.args);
      if (note && output) output.output += `\n\n${note}`;
    },
  };
};
