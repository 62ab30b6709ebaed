"""Rewrites files in another encoding."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tephra.engine.call import Call
from tephra.engine.history.operation import Kind
from tephra.engine.notes import WasValidUtf8
from tephra.engine.refusals import CannotEncode, NotApproved, NotInEncoding, Paused
from tephra.engine.transaction import checks
from tephra.engine.transaction.file_views import Views
from tephra.engine.transaction.outcome import Outcome
from tephra.engine.transaction.plan import Plan
from tephra.engine.transaction.transaction import Transaction
from tephra.errors import Refusal
from tephra.workspace import disk
from tephra.workspace.document import Document
from tephra.workspace.encoded_content import Content, codec_name, decode, passes_for_utf8
from tephra.workspace.file_operations import Convert, digest
from tephra.workspace.refusals import TooLarge, Undecodable
from tephra.workspace.snapshot import FileRef

Errors = Literal["strict", "replace", "ignore"]
MismatchPolicy = Literal["warn-skip", "fail-fast", "force"]


class Converted(NamedTuple):
    file: str
    source: str
    target: str
    lossy: bool


@dataclass(frozen=True)
class Conversion:
    source: str
    target: str
    errors: Errors
    policy: MismatchPolicy

    def of(self, name: str, data: bytes) -> tuple[Content, bool]:
        """The new content, and whether anything is lost on the way to it."""
        old, damaged = self._decoded(name, data)
        blank = Content.empty(self.target)
        try:
            encoded = str(old.text).encode(blank.encoding, self.errors)
        except UnicodeEncodeError as error:
            line = old.text.lines.at(error.start)
            raise CannotEncode(name, self.target, error.object[error.start], line) from error
        new = decode(name, blank.bom + encoded, self.target)
        return new, damaged or new.text != old.text

    def _decoded(self, name: str, data: bytes) -> tuple[Content, bool]:
        with suppress(Undecodable):
            return decode(name, data, self.source), False
        if self.policy != "force" or self.errors == "strict":
            raise NotInEncoding(name, self.source, forced=self.policy == "force")
        return decode(name, data, self.source, self.errors), True


async def convert(
    call: Call, files: Sequence[str], conversion: Conversion
) -> list[Outcome[Converted] | Refusal | FileRef]:
    """What became of each file that was tried. Each is an operation of its own.

    Converting a file twice would garble it, so a repeated file is skipped and its `FileRef` is
    returned instead.
    """
    checks.require_write_access(call)
    for encoding in (conversion.source, conversion.target):
        codec_name(encoding)
    results: list[Outcome[Converted] | Refusal | FileRef] = []
    done: set[Document] = set()
    for file in files:
        try:
            ref = call.session.file(file)
            document = call.engine.workspace.documents.identify(ref.path)
            results.append(ref if document in done else await _convert(call, ref, conversion))
            done.add(document)
        except Refusal as refusal:
            results.append(refusal.with_traceback(None))
            fails_fast = isinstance(refusal, NotInEncoding) and conversion.policy == "fail-fast"
            if fails_fast or isinstance(refusal, Paused | NotApproved):
                break
    return results


async def _convert(call: Call, ref: FileRef, conversion: Conversion) -> Outcome[Converted]:
    source, target = conversion.source, conversion.target

    def planner(_: Views) -> Plan[Converted]:
        file = disk.read_existing(ref.path, ref.name, ref.size_limit)
        content, lossy = conversion.of(ref.name, file.data)
        if len(content.data) > ref.size_limit:
            raise TooLarge(ref.name, len(content.data), ref.size_limit, converted_to=target)
        if file.status.st_nlink > 1:
            call.engine.workspace.refuse_unsaved_link(ref)
        trash = call.session.trash if lossy else None
        operation = Convert(ref.path, digest(file.data), source, content.data, target, trash)
        notes = [WasValidUtf8(ref.name, source, target)] * passes_for_utf8(file.data, source)
        facts = Converted(ref.name, source, target, lossy)
        return Plan(Kind.FILE, facts, operations=[operation], notes=notes)

    return await Transaction(call, planner, entries=[ref.path]).run()
