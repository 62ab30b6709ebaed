"""Copying, renaming and deleting files, links and folders. Their bytes need not be text."""

import os
import stat
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind
from tephra.engine.history.replaced_file_check import look_at
from tephra.engine.operations.imports import ImportReport
from tephra.engine.refusals import IsRoot, WrongEntry
from tephra.engine.transaction import checks
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.workspace import disk, path_io
from tephra.workspace.file_operations import Create, Delete, FileOperation, MakeFolder, Rename
from tephra.workspace.roots import refuse_git_internals
from tephra.workspace.snapshot import FileRef
from tephra.workspace.threads import blocking

Facts = TypeVar("Facts")


class Copied(NamedTuple):
    source: str
    destination: str


class Renamed(NamedTuple):
    old: str
    new: str
    imports: ImportReport | None = None


class Deleted(NamedTuple):
    name: str
    # The target of a link that was deleted outright because the trash would not take it.
    link_target: str | None


class MadeFolder(NamedTuple):
    name: str


async def copy(call: Call, source: FileRef, to: Path, mtime: float | None) -> Outcome[Copied]:
    """The copy is of the live text, if the source has unsaved changes."""
    workspace = call.engine.workspace

    def planner(views: Views) -> Plan[Copied]:
        encoding: str | None
        unsaved = any(buffer.unsaved for buffer in workspace.buffers(source.path))
        if unsaved and (snapshot := views[source].snapshot).unsaved:
            file, encoding = snapshot.file, snapshot.content.label
            data = snapshot.content.with_text(source.name, snapshot.text)
        else:
            file = disk.read_existing(source.path, source.name, source.size_limit)
            data, encoding = file.data, workspace.known_encoding(source.path, file.data)
        checks.require_mtime(source.name, file.status if file else None, mtime)
        create = Create(to, data, encoding, file.status.st_mode & 0o777 if file else 0o666)
        return _plan(Copied(source.name, call.session.roots.name(to)), create)

    await workspace.editors_ready()
    return await Transaction(call, planner, entries=[source.path, to]).run()


async def rename(call: Call, old: Path, new: Path, mtime: float | None) -> Outcome[Renamed]:
    names = Renamed(call.session.roots.name(old), call.session.roots.name(new))

    def planner(views: Views) -> Plan[Renamed]:
        checks.require_mtime(names.old, path_io.require(old, names.old), mtime)
        return _plan(names, renaming(call, views, old, new))

    return await Transaction(call, planner, entries=[old, new]).run()


def renaming(call: Call, views: Views, old: Path, new: Path) -> Rename:
    _refuse_root(call, old)
    if old in new.parents:
        raise WrongEntry(call.session.roots.name(old), "into_itself")
    # Its undo must know what the file held, to tell it from another of that name.
    look_at(old, lambda: views[call.session.file_at(old)])
    return Rename(old, new)


async def delete(
    call: Call, path: Path, mtime: float | None, *, folder: bool = False, nonempty: bool = False
) -> Outcome[Deleted]:
    """`folder` says which kind the agent means to delete. A link passes for either."""
    name = call.session.roots.name(path)

    def planner(_: Views) -> Plan[Deleted]:
        _refuse_root(call, path)
        status = path_io.require(path, name)
        checks.require_mtime(name, status, mtime)
        if not stat.S_ISLNK(status.st_mode):
            if stat.S_ISDIR(status.st_mode) != folder:
                raise WrongEntry(name, "not_folder" if folder else "is_folder")
            if folder and not nonempty and not path_io.is_empty(path, name):
                raise WrongEntry(name, "not_empty")
        operation = Delete(path, call.session.trash)
        with disk.reported(name):
            return _plan(Deleted(name, os.readlink(path) if operation.unlinks else None), operation)

    return await Transaction(call, planner, entries=[path]).run()


async def make_folder(call: Call, path: Path) -> Outcome[MadeFolder] | None:
    """None if it is a folder already."""
    name = call.session.roots.name(path)
    refuse_git_internals(path, name)
    if await blocking(partial(os.path.isdir, path)):
        return None
    plan = _plan(MadeFolder(name), MakeFolder(path))
    return await Transaction(call, lambda _: plan, entries=[path]).run()


def _plan(facts: Facts, operation: FileOperation) -> Plan[Facts]:
    return Plan(Kind.FILE, facts, operations=[operation])


def _refuse_root(call: Call, path: Path) -> None:
    for root in (*call.session.roots.folders, *call.session.options.allow_roots):
        if root.is_relative_to(path):
            raise IsRoot(root)
