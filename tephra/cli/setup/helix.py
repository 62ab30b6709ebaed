"""Adds `tephra lsp` to Helix's `languages.toml`.

A language's list of servers there replaces the built-in list, so setup asks Helix for the built-in
servers and writes them out too.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from tephra.cli.executable_path import locate
from tephra.cli.setup.config import Config, nested, render
from tephra.cli.setup.entry import Entry
from tephra.cli.setup.target import CannotSetUp, Outcome, Request, config_home

_ENTRY = Entry(("language-server", "tephra"), "lsp")
_SERVERS = "language-servers"
_COMMON = (
    *("bash", "c", "cpp", "css", "go", "html", "java", "javascript", "json", "jsx", "lua"),
    *("markdown", "python", "ruby", "rust", "toml", "tsx", "typescript", "yaml"),
)


class Helix:
    title = "Helix"

    def path(self) -> Path:
        return config_home() / "helix" / "languages.toml"

    def is_on_machine(self) -> bool:
        return _program() is not None

    def is_set_up(self) -> bool:
        return _ENTRY.is_in(Config(self.path()))

    def sample(self, request: Request) -> str:
        data = nested(_ENTRY.keys, _ENTRY.fresh(locate().in_a_terminal))
        try:
            lists = {name: _servers(name, "") for name in request.languages or _COMMON}
        except CannotSetUp:
            advice = f'# Add "tephra" to each language\'s {_SERVERS}, after those that it has.'
            return f"{render(self.path(), data)}\n\n{advice}"
        data["language"] = [{"name": name, _SERVERS: [*lists[name], "tephra"]} for name in lists]
        return render(self.path(), data)

    def install(self, request: Request) -> Outcome:
        config = Config(self.path())
        _ENTRY.merge(config, locate().in_a_terminal)
        listed = [name for name, (_, servers) in _languages(config).items() if servers is not None]
        names = sorted(set(request.languages or (*_COMMON, *listed)))
        before = config.text
        defaults = {name: _attach(config, name, before) for name in names}
        for name, servers in defaults.items():
            # Some versions report a server's command in place of its name.
            if servers is not None and _servers(name, config.text) != [*servers, "tephra"]:
                raise CannotSetUp(f"this version of Helix does not name its servers for {name}.")
        notes = ["For another language, run `tephra setup helix --language NAME`."]
        return Outcome(config.save(), f"tephra lsp serves {', '.join(names)}", notes)

    def remove(self) -> Outcome:
        config = Config(self.path())
        for index, servers in _languages(config).values():
            for place, server in reversed(list(enumerate(servers or ()))):
                if _name_of(server) == "tephra":
                    config.delete(("language", index, _SERVERS, place))
        _ENTRY.remove(config)
        notes = ["The lists of Helix's default servers that setup wrote out are still there."]
        return Outcome(changed := config.save(), "the server", notes if changed else ())


def _name_of(server: object) -> object:
    return server.get("name") if isinstance(server, dict) else server


def _attach(config: Config, name: str, original: str) -> list[str] | None:
    """Add Tephra to a language. Returns the built-in servers, if they had to be written out."""
    index, servers = _languages(config).get(name, (None, None))
    if index is not None and servers is not None:
        if "tephra" not in map(_name_of, servers):
            config.append(("language", index, _SERVERS), "tephra")
        return None
    defaults = _servers(name, original)
    if index is None:
        config.append(("language",), {"name": name, _SERVERS: [*defaults, "tephra"]})
    else:
        config.put(("language", index, _SERVERS), [*defaults, "tephra"])
    return defaults


def _languages(config: Config) -> dict[str, tuple[int, Sequence[Any] | None]]:
    """Each configured language's place in the file, and its own list of servers."""
    return {
        name: (index, config.get(("language", index, _SERVERS), list))
        for index in range(len(config.get(("language",), list) or []))
        if (name := config.get(("language", index, "name"), str))
    }


def _program() -> str | None:
    return shutil.which("hx") or shutil.which("helix")


def _servers(language: str, languages_toml: str) -> list[str]:
    """The servers that Helix would run with `languages_toml`, ignoring any project's settings."""
    if (program := _program()) is None:
        raise CannotSetUp("`hx` is not on PATH, and only Helix knows its default language servers.")
    with TemporaryDirectory(prefix="tephra-helix-") as scratch:
        Path(scratch, "helix").mkdir()
        Path(scratch, "helix", "languages.toml").write_bytes(
            languages_toml.encode(errors="replace")
        )
        homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA"), scratch)
        try:
            health = subprocess.run(
                [program, "--health", language],
                cwd=scratch,
                env=os.environ | homes,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=30,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CannotSetUp(f"Helix did not run: {error}.") from None
    if health.stderr:
        complaint = click.unstyle(health.stderr.decode(errors="replace"))
        raise CannotSetUp(f"Helix says: {' '.join(complaint.split())}")
    report = click.unstyle(health.stdout.decode(errors="replace"))
    section = re.match(r"Configured language servers?:.*((?:\n  .*)*)", report)
    if section is None:
        raise CannotSetUp(f"Helix knows no language {language!r}. `hx --health` lists them.")
    return re.findall(r"^  \S (.+?): ", section[1], re.MULTILINE)
