"""The commands with which an editor lists runs, shows one, and keeps or takes back any of it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from tephra.engine.call import Call
from tephra.engine.engine import Engine
from tephra.engine.history.operation import EditId
from tephra.engine.history.run_grouping import RECENT_RUNS, Run
from tephra.engine.refusals import NoSuchChange
from tephra.engine.runs import keep_or_undo
from tephra.engine.runs.file_changes import FileChange
from tephra.engine.runs.keep_or_undo import RunConflict, Scope, hunk_id
from tephra.engine.runs.moved_hunks import Place
from tephra.engine.runs.net_change import NetChange, net_change
from tephra.errors import TephraError
from tephra.lsp.connection import Json, inert
from tephra.lsp.editor import LspEditor
from tephra.text.undo.hunks import Hunk
from tephra.tools.wording import runs as wording
from tephra.tools.wording.notes import for_the_human
from tephra.tools.wording.results import result
from tephra.workspace.roots import Roots
from tephra.workspace.threads import blocking

_OPTIONS = {"uri": str, "hunk": str, "rest": bool}


class RunCommands:
    def __init__(
        self, engine: Engine, editor: LspEditor, call: Callable[[Sequence[Path]], Call]
    ) -> None:
        """`call` takes paths, and returns a `Call` by the human that may access those files."""
        self._engine, self._editor, self._call = engine, editor, call

    def by_name(self) -> dict[str, Callable[..., Any]]:
        return {
            "tephra.runs": self._list,
            "tephra.diffRun": self._diff,
            "tephra.undoRun": self._undo,
            "tephra.keepRun": self._keep,
        }

    async def _list(self, *_: Any) -> Json:
        runs = list(islice(filter(self._concerns, self._engine.runs.newest_first()), RECENT_RUNS))
        return {"runs": [await self._entry(run) for run in runs]}

    async def _entry(self, run: Run) -> Json:
        net = await net_change(self._call([]), run, trust_times=True)
        operations, last_undo = list(run.operations), run.last_undo
        return self._summary(net) | {
            "time": operations[-1].time.isoformat(timespec="seconds"),
            "active": self._engine.runs.is_active(run),
            "kept": run.kept,
            "undone": run.undone,
            **({"redo": last_undo.id} if last_undo else {}),
            "operations": [one.id for one in operations],
        }

    async def _diff(self, number: Any = None, *_: Any) -> Json:
        net = await net_change(self._call([]), await self._run(number))
        reply, names = self._summary(net), self._names
        links = {
            file: {key: one[key] for key in ("uri", "name")} for file, one in _pairs(net, reply)
        }

        def describe() -> Json:
            moved: dict[frozenset[EditId], Json] = {}
            for source, destination in net.moves:
                moved.setdefault(source.hunk.keys, _moved("to", destination, links))
                moved.setdefault(destination.hunk.keys, _moved("from", source, links))
            for file, entry in _pairs(net, reply):
                hunks = [_hunk(net, one, moved.get(one.keys)) for one in file.hunks]
                entry |= {"before": str(file.before), "after": str(file.after), "hunks": hunks}
            return reply | {"diff": wording.patch(net, names)}

        return await blocking(describe)

    async def _undo(self, number: Any = None, options: Any = None, *_: Any) -> Json:
        run = await self._run(number)
        rest = isinstance(options, dict) and options.get("rest") is True
        call, scope = self._call(run.paths), self._scope(run, options)
        try:
            outcome, verdict = await keep_or_undo.take_back(call, run, scope, rest=rest)
        except RunConflict as conflict:
            error = wording.run_conflict(conflict, self._names)
            error.details["conflicts"] = [
                self._link(one.path) | {"line": one.line} for one in conflict.conflicts
            ]
            if self._editor.has_plugin:
                return error.to_json()
            if not conflict.has_rest:
                raise error from None
            if not await self._editor.ask(error.message, "Undo the rest", "Cancel"):
                return error.to_json()
            return await self._undo(run.number, (options or {}) | {"rest": True})
        if message := for_the_human(outcome.notes):
            self._editor.warn(message)
        reply = result(outcome, has_paste=False)
        return reply | {"notes": self._tell(verdict, kept=False) + reply["notes"]}

    async def _keep(self, number: Any = None, options: Any = None, *_: Any) -> Json:
        run = await self._run(number)
        verdict = await keep_or_undo.keep(self._call([]), run, self._scope(run, options))
        return {"run": run.number, "kept": not run.pending, "notes": self._tell(verdict, kept=True)}

    def _tell(self, verdict: keep_or_undo.Verdict, *, kept: bool) -> list[str]:
        notes = partial(wording.verdict_notes, names=self._names, kept=kept)
        # Warn only where more was affected than the human named. They asked to skip the conflicts,
        # so those need no warning.
        for note in notes(verdict._replace(left=())):
            self._editor.warn(f"{note}.")
        return notes(verdict)

    async def _run(self, number: Any) -> Run:
        if not (number is None or (isinstance(number, int | str) and str(number).isdecimal())):
            raise TephraError("invalid_argument", "This command takes a run's number.")
        return await keep_or_undo.choose(
            self._call([]), None if number is None else int(number), self._concerns
        )

    def _scope(self, run: Run, options: Any) -> Scope:
        """The file or hunk that `options` names.

        Malformed options are refused, since ignoring them would select the whole run.
        """
        # Lua sends an empty table as a list.
        given = {} if options is None or options == [] else options
        if not isinstance(given, dict) or not all(
            isinstance(value, _OPTIONS.get(name, ())) for name, value in given.items()
        ):
            raise TephraError("invalid_argument", "The options are {uri?, hunk?, rest?}.")
        if "uri" not in given:
            return Scope(None, given.get("hunk"))
        if (path := self._editor.path_of(given["uri"])) is None:
            raise NoSuchChange(run.number, "file")
        return Scope(path, given.get("hunk"))

    def _concerns(self, run: Run) -> bool:
        concerns = self._editor.concerns
        return concerns(next(reversed(run.operations)).all_paths) or concerns(run.paths)

    @property
    def _names(self) -> Roots:
        return Roots(self._editor.folders)

    def _link(self, path: Path, names: Roots | None = None) -> Json:
        return {"uri": self._editor.uri_of(path), "name": (names or self._names).name(path)}

    def _summary(self, net: NetChange) -> Json:
        names = self._names
        return {
            "run": net.run.number,
            "agent": inert(net.run.agent),
            "added": sum(one.added for one in net.files),
            "removed": sum(one.removed for one in net.files),
            "files": [self._link(one.path, names) | _file(net, one, names) for one in net.files],
        }


def _pairs(net: NetChange, reply: Json) -> list[tuple[FileChange, Json]]:
    return list(zip(net.files, reply["files"], strict=True))


def _file(net: NetChange, file: FileChange, names: Roots) -> Json:
    entry: Json = {"change": file.kind, "added": file.added, "removed": file.removed}
    entry["operations"] = net.operations_in(file)
    if file.old_path != file.path:
        entry["from"] = names.name(file.old_path)
    if file.encodings:
        entry["encoding"] = dict(zip(("from", "to"), file.encodings, strict=True))
    if file.content != "text":
        entry[file.content] = True
    return entry | ({"conflict": True} if file.blocked else {})


def _hunk(net: NetChange, hunk: Hunk[EditId], moved: Json | None) -> Json:
    entry: Json = {"id": hunk_id(hunk)}
    for side, (line, count) in (("before", hunk.before), ("after", hunk.after)):
        entry[side] = {"line": line, "count": count}
    if net.is_blocked(hunk):
        entry["conflict"] = True
    return entry | ({"moved": moved} if moved else {})


def _moved(direction: str, other: Place, links: dict[FileChange, Json]) -> Json:
    return {"direction": direction, **links[other.file], "line": other.hunk.after.line}
