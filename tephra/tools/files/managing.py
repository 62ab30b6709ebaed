"""The tools that act on whole files and folders."""

import stat
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tephra.engine.call import Call
from tephra.engine.operations import file_info, files
from tephra.engine.operations.encoding import Conversion, Converted, Errors, MismatchPolicy, convert
from tephra.engine.operations.write import write
from tephra.engine.parallel_calls import Claims
from tephra.engine.refusals import NotInEncoding
from tephra.engine.session import Session
from tephra.engine.transaction.checks import require_write_access
from tephra.engine.transaction.outcome import Outcome
from tephra.errors import Refusal, TephraError
from tephra.tools.arguments import Arguments, Items, Name, Positive
from tephra.tools.files.common import (
    ANY_CASE,
    Encoding,
    Patterns,
    Time,
    expanded,
    noted,
    receipt,
    success,
)
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording.listings import Json
from tephra.tools.wording.refusals import explain
from tephra.workspace.path_io import Entry
from tephra.workspace.snapshot import FileRef

TOOLS = ToolSet()
# Listings leave these out by default, as they are bulky or likely to hold secrets.
DEFAULT_IGNORED = (
    *(".git", ".venv", "node_modules", "__pycache__", ".DS_Store", "*.log"),
    *(".env", ".env.*", "*.pem"),
)
_NEEDS = {
    "write": ("file_path", "content"),
    "append": ("file_path", "content"),
    "copy": ("source_path", "destination_path"),
    "move": ("source_path", "destination_path"),
    "delete": ("file_path",),
}
_LABELS = {stat.S_IFDIR: "DIR", stat.S_IFLNK: "LINK"}
# Some models fill in every argument, and leave blank those that the action does not use.
_PathOrBlank = Annotated[str, Field(max_length=4096)]


class FileOps(Arguments):
    action: Annotated[Literal["write", "append", "copy", "move", "delete"], ANY_CASE]
    file_path: _PathOrBlank = ""
    content: str = ""
    source_path: _PathOrBlank = ""
    destination_path: _PathOrBlank = ""
    expected_mtime: Time | None = None
    encoding: Encoding = None
    dry_run: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        needs = _NEEDS[self.action]
        given = {name for name in self.model_fields_set if getattr(self, name) or name == "content"}
        if not given.issuperset(needs):
            raise ValueError(f"{self.action} needs {' and '.join(needs)}")
        made = self.file_path if "file_path" in needs else self.destination_path
        if made.endswith("/") and not (self.action == "move" and self.source_path.endswith("/")):
            raise ValueError(f"{made} ends in a slash; give the whole path, with the file's name")
        return self

    def claims(self, session: Session) -> Claims:
        two_paths = "source_path" in _NEEDS[self.action]
        paths = [self.source_path, self.destination_path] if two_paths else [self.file_path]
        files = [expanded(session, path) for path in paths]
        return Claims(writes=files, writes_all=self.action in ("move", "delete"))


class DirOps(Arguments):
    action: Annotated[Literal["create", "list", "delete"], ANY_CASE]
    dir_path: Name
    depth: Positive = 2
    format: Annotated[Literal["tree", "flat"], ANY_CASE] = "tree"
    ignore_patterns: Patterns | None = None
    max_items: Positive = 1000
    expected_mtime: Time | None = None
    confirm_token: str = ""
    allow_nonempty: bool = False
    dry_run: bool = False

    def claims(self, session: Session) -> Claims:
        folder = [expanded(session, self.dir_path)]
        if self.action == "list":
            return Claims(reads=folder)
        return Claims(writes=folder, writes_all=self.action == "delete")


class ConvertFileEncoding(Arguments):
    file_paths: Items[Name]
    source_encoding: Name
    target_encoding: Name
    error_handling: Annotated[Errors, ANY_CASE] = "strict"
    mismatch_policy: Annotated[MismatchPolicy, ANY_CASE] = "warn-skip"
    dry_run: bool = False

    def claims(self, session: Session) -> Claims:
        return Claims(writes=[expanded(session, path) for path in self.file_paths])


@TOOLS.tool("file_ops", FileOps, Effect.WRITES)
async def file_ops(call: Call, given: FileOps) -> Reply:
    """Write or append content to file_path, or trash it; copy or move source_path to a new path."""
    session, entry, mtime = call.session, call.session.roots.entry, given.expected_mtime
    paths = (given.file_path, given.source_path, given.destination_path)
    file, source, destination = (expanded(call.session, path) for path in paths)
    match given.action:
        case "write" | "append":
            ref, append = session.file(file, given.encoding), given.action == "append"
            return success(await write(call, ref, given.content, mtime, append=append))
        case "copy":
            return success(await files.copy(call, session.file(source), entry(destination), mtime))
        case "move":
            return success(await files.rename(call, entry(source), entry(destination), mtime))
        case "delete":
            return success(await files.delete(call, entry(file), mtime))


@TOOLS.tool("dir_ops", DirOps, Effect.WRITES)
async def dir_ops(call: Call, given: DirOps) -> Reply:
    """Create, list or trash a folder. delete needs confirm_token="delete:<dir_path>"."""
    if given.action == "list":
        return await _list(call, given)
    require_write_access(call)
    folder = expanded(call.session, given.dir_path)
    if given.action == "create":
        path = call.session.roots.resolve(folder)
        await file_info.require_mtime(call.session.file_at(path), given.expected_mtime)
        if outcome := await files.make_folder(call, path):
            return success(outcome)
        return {
            "status": "success",
            "message": f"{call.session.roots.name(path)} is a folder already",
        }
    path, token = call.session.roots.entry(folder), f"delete:{given.dir_path}"
    if given.confirm_token.strip() not in (token.strip(), f"delete:{path}"):
        raise TephraError("invalid_argument", f'To delete a folder, send confirm_token="{token}".')
    mtime, nonempty = given.expected_mtime, given.allow_nonempty
    return success(await files.delete(call, path, mtime, folder=True, nonempty=nonempty))


@TOOLS.tool("convert_file_encoding", ConvertFileEncoding, Effect.WRITES)
async def convert_file_encoding(call: Call, given: ConvertFileEncoding) -> Reply:
    """Rewrite files in another encoding. A mismatch is a file that is not valid source_encoding."""
    conversion = Conversion(
        given.source_encoding, given.target_encoding, given.error_handling, given.mismatch_policy
    )

    def entry(outcome: Outcome[Converted] | Refusal | FileRef) -> Json:
        if isinstance(outcome, Outcome):
            return {"status": "success", "detail": outcome.summary, **receipt(outcome)}
        if isinstance(outcome, FileRef):
            return {"status": "success", "detail": f"{outcome.name} was converted above"}
        skipped = isinstance(outcome, NotInEncoding) and conversion.policy == "warn-skip"
        error = explain(outcome)
        return {
            "status": "mismatch" if skipped else "error",
            "detail": error.message,
            "code": error.code,
        }

    outcomes = await convert(
        call, [expanded(call.session, path) for path in given.file_paths], conversion
    )
    tried = zip(given.file_paths, outcomes, strict=False)
    return {"results": [{"path": file, **entry(outcome)} for file, outcome in tried]}


async def _list(call: Call, given: DirOps) -> Json:
    ignored = DEFAULT_IGNORED if given.ignore_patterns is None else given.ignore_patterns
    depth, shape = (given.depth, _line) if given.format == "tree" else (1, _record)
    folder = call.session.file(expanded(call.session, given.dir_path))
    await file_info.require_mtime(folder, given.expected_mtime)
    found, more = await file_info.listing(folder, depth, ignored, given.max_items)
    notes = ["There are more entries: raise max_items, or list less"] * more
    return {"entries": [shape(entry) for entry in found], "truncated": more, **noted(notes)}


def _line(entry: Entry) -> str:
    label = _LABELS.get(stat.S_IFMT(entry.status.st_mode), "FILE") if entry.status else "DENIED"
    return f"[{label}] {entry.path.as_posix()}"


def _record(entry: Entry) -> Json:
    mode, size = (entry.status.st_mode, entry.status.st_size) if entry.status else (0, 0)
    record: Json = {"name": entry.path.name, "is_dir": stat.S_ISDIR(mode)}
    if stat.S_ISREG(mode):
        record["size"] = size
    if stat.S_ISLNK(mode):
        record["is_link"] = True
    return record
