"""The real clients: how to start each against a scripted model, and how to call its tools."""

import json
import os
import platform
from pathlib import Path

# Where `npm install` has put the packages that package.json names.
MODULES = Path(os.environ.get("TEPHRA_CLIENTS") or Path(__file__).parent) / "node_modules"
_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
PROMPT, KEY = "Tidy up.", "dummy"


class ClaudeCode:
    program = MODULES / f"@anthropic-ai/claude-code-linux-{_CPU}/claude"

    def prepare(self, machine, url):
        machine.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}
        machine.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        return [self.program, "-p", PROMPT, "--allowedTools", "Edit", "Bash"]

    def tephra(self, tool, arguments):
        return f"mcp__tephra__{tool}", arguments

    def read(self, path):
        return "Read", {"file_path": str(path)}

    def edit(self, path, old, new):
        return "Edit", {"file_path": str(path), "old_string": old, "new_string": new}

    def shell(self, command):
        return "Bash", {"command": command}

    def name_of(self, tool):
        return self.tephra(tool, {})[0]


class Codex:
    """Its model has one tool, which runs JavaScript that calls the others."""

    program = (
        MODULES
        / f"@openai/codex-linux-{_CPU}/vendor/{platform.machine()}-unknown-linux-musl/bin/codex"
    )

    def prepare(self, machine, url):
        machine.env["SCRIPTED_KEY"] = KEY
        provider = (
            f'name="scripted", base_url="{url}", env_key="SCRIPTED_KEY", wire_api="responses"'
        )
        settings = (
            "model_provider=scripted",
            f"model_providers.scripted={{{provider}}}",
            # It waits one second for its servers, and no test may depend on the machine's speed.
            "mcp_optional_startup_grace_ms=60000",
        )
        return [
            *(self.program, "exec", "--skip-git-repo-check", "--sandbox", "workspace-write"),
            # In place of /hooks, which needs a person.
            "--dangerously-bypass-hook-trust",
            *(word for setting in settings for word in ("-c", setting)),
            PROMPT,
        ]

    def tephra(self, tool, arguments):
        return self._run(self.name_of(tool), arguments)

    def read(self, path):
        return self.shell(f"cat {path.name}")

    def edit(self, path, old, new):
        patch = f"*** Update File: {path.name}\n@@\n-{old}\n+{new}"
        return self._run("apply_patch", f"*** Begin Patch\n{patch}\n*** End Patch\n")

    def shell(self, command):
        return self._run("exec_command", {"cmd": command})

    def name_of(self, tool):
        return f"mcp__tephra__{tool}"

    def _run(self, tool, arguments):
        return "exec", f"text(await tools.{tool}({json.dumps(arguments)}))"


class Gemini(ClaudeCode):
    program = MODULES / "@google/gemini-cli/bundle/gemini.js"

    def prepare(self, machine, url):
        machine.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        machine.home.write(".gemini/settings.json", json.dumps(settings))
        allowed = ("--allowed-tools", "replace,run_shell_command")
        return ["node", self.program, "-m", "gemini-2.5-pro", *allowed, "-p", PROMPT]

    def tephra(self, tool, arguments):
        return f"mcp_tephra_{tool}", arguments

    def read(self, path):
        return "read_file", {"file_path": path.name}

    def edit(self, path, old, new):
        return "replace", super().edit(path.name, old, new)[1] | {"instruction": "Change it."}

    def shell(self, command):
        return "run_shell_command", {"command": command}


class Opencode(ClaudeCode):
    program = MODULES / f"opencode-linux-{_CPU}/bin/opencode"

    def prepare(self, machine, url):
        machine.env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url, "apiKey": KEY},
            "models": {"model": {}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/model"}
        machine.home.write(".config/opencode/opencode.json", json.dumps(settings))
        return [self.program, "run", PROMPT]

    def tephra(self, tool, arguments):
        return f"tephra_{tool}", arguments

    def read(self, path):
        return "read", {"filePath": str(path)}

    def edit(self, path, old, new):
        return "edit", {"filePath": str(path), "oldString": old, "newString": new}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}


CLIENTS = {
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "gemini": Gemini(),
    "opencode": Opencode(),
}
