"""A file's bytes beside their text. Edits splice the bytes, so untouched ones cannot change."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tephra.cached_property import cached_property
from tephra.syntax.refusals import ParserFailed
from tephra.syntax.workers import isolated
from tephra.text.change import Change, Edit
from tephra.text.text import Text
from tephra.workspace import refusals
from tephra.workspace.join_in_blocks import join_in_blocks

UTF8 = "utf-8"
_BOM = "\ufeff"
_BLOCK = 1 << 16
# The encoding of a larger file is detected in a worker.
_LARGE = 1 << 22
# These shift between states by escapes, so their bytes cannot be spliced.
_NEVER_DETECTED = (
    *("utf-7", "hz", "iso2022_kr"),
    *("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext"),
)
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape")
# Python's names that imply a BOM, each with the codecs that it may stand for.
_WITH_BOM = {
    "utf-8-sig": [UTF8],
    "utf-16": ["utf-16-le", "utf-16-be"],
    "utf-32": ["utf-32-le", "utf-32-be"],
}


@dataclass(frozen=True)
class Content:
    data: bytes
    text: Text
    # A codec that neither reads nor writes a BOM.
    encoding: str = UTF8
    bom: bytes = b""
    # Big5 and cp932 have two codes for some characters. These are removed texts that had the
    # rarer one, so that moving or restoring them brings back the same bytes.
    spellings: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def empty(cls, encoding: str | None) -> Content:
        """What a new file starts from."""
        name = codec_name(encoding or UTF8)
        codec = _WITH_BOM.get(name, [name])[0]
        bom = _BOM.encode(codec) if name in _WITH_BOM else b""
        return cls(bom, Text(), codec, bom)

    @classmethod
    def decoded(cls, file: str, data: bytes, encoding: str | None, last: Content | None) -> Content:
        """In the encoding asked for, else the last one while it fits, else UTF-8, else a guess."""
        if last and data.startswith(last.bom) and (not encoding or last.is_in(encoding)):
            if data == last.data:
                return last
            converted = not encoding and last._garbles(data) and not last._garbles(last.data)
            if not converted:
                with suppress(refusals.NotText):
                    return replace(decode(file, data, last.encoding), spellings=last.spellings)
        if encoding:
            return decode(file, data, encoding)
        with suppress(refusals.NotText):
            return decode(file, data, UTF8)
        return decode(file, data, _detect(file, data))

    @property
    def label(self) -> str:
        """The name from which `empty` makes this encoding again, with its BOM."""
        marked = (name for name, choices in _WITH_BOM.items() if self.encoding == choices[0])
        return next(marked, self.encoding) if self.bom else self.encoding

    @cached_property
    def as_utf8(self) -> Text:
        """What an editor shows that takes the bytes for UTF-8."""
        return _decoded(self.data, 0, UTF8, "replace")

    def is_in(self, encoding: str) -> bool:
        name = codec_name(encoding)
        return self.encoding in _WITH_BOM.get(name, [name])

    def edited(self, file: str, change: Change, text: Text) -> Content:
        """The content after `change`, which gives `text`."""
        view = memoryview(self.data)
        spans = [self._bytes_of(edit) for edit in change.edits]
        spellings = dict(self.spellings)
        if self._is_legacy:
            for edit, span in zip(change.edits, spans, strict=True):
                if view[span] != self.encode(file, edit.old):
                    spellings[edit.old] = bytes(view[span])
        parts: list[bytes | memoryview] = []
        kept = 0
        for edit, span in zip(change.edits, spans, strict=True):
            spelled = spellings.get(edit.new) if spellings else None
            parts += [view[kept : span.start], spelled or self.encode(file, edit.new)]
            kept = span.stop
        data = join_in_blocks([*parts, view[kept:]])
        if self._is_legacy and decode(file, data, self.encoding).text != text:
            raise refusals.CannotSplice(file, self.encoding)
        return Content(data, text, self.encoding, self.bom, spellings)

    def with_text(self, file: str, text: Text) -> bytes:
        """The bytes of another text in this encoding, with this BOM."""
        return self.bom + self.encode(file, str(text))

    def encode(self, file: str, text: str) -> bytes:
        if "\0" in text:
            raise refusals.NulInText(file)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise refusals.Unencodable(file, self.encoding, text[error.start]) from error

    @property
    def _is_legacy(self) -> bool:
        return not self.encoding.startswith(("utf-8", "utf-16", "utf-32"))

    def _garbles(self, data: bytes) -> bool:
        """Whether `data` is UTF-8 text that this encoding would read as other text.

        Most encodings fit almost any bytes, even after another program has made them UTF-8.
        """
        if self.encoding == UTF8 or (self._is_legacy and data.isascii()):
            return False
        try:
            return "\0" not in data.decode(UTF8)
        except UnicodeError:
            return False

    def _bytes_of(self, edit: Edit) -> slice:
        start, end = (len(self.bom) + self.text.width(at, self.encoding) for at in edit.span)
        return slice(start, end)


def codec_name(encoding: str) -> str:
    try:
        # `encode` refuses codecs that are not text encodings, such as zlib.
        "a".encode(encoding)
        name = codecs.lookup(encoding).name
        if name in _NOT_FOR_FILES:
            raise LookupError(name)
    except (LookupError, ValueError) as error:
        raise refusals.UnknownEncoding(encoding) from error
    return name


def passes_for_utf8(data: bytes, source: str) -> bool:
    """Most bytes decode in a legacy encoding, even those of a file that was converted before."""
    if data.isascii() or codec_name(source).startswith("utf"):
        return False
    return data.decode(errors="ignore").encode() == data


def _detect(file: str, data: bytes) -> str:
    try:
        found = _guess_in_worker(data) if len(data) > _LARGE else _guess(data)
    except ParserFailed as failure:
        raise refusals.DetectionFailed(file) from failure
    if found is None:
        raise _binary(file, data)
    return codec_name(found)


@isolated
def _guess_in_worker(data: bytes) -> str | None:
    """On a large file, chardet holds the interpreter's lock long enough to stall other calls."""
    return _guess(data)


def _guess(data: bytes) -> str | None:
    import chardet  # Its models take 28 MB, and most hubs never need them.

    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_NEVER_DETECTED,
        compat_names=False,
    )["encoding"]


def decode(file: str, data: bytes, encoding: str, errors: str = "strict") -> Content:
    """Decodes in just this encoding. Unless `errors` is strict, the text may not encode back."""
    name = codec_name(encoding)
    choices = _WITH_BOM.get(name, [name])
    marks = {codec: _BOM.encode(codec, "ignore") for codec in choices if codec.startswith("utf")}
    codec = next((codec for codec, mark in marks.items() if data.startswith(mark)), choices[0])
    bom = marks[codec] if codec in marks and data.startswith(marks[codec]) else b""
    try:
        text = _decoded(data, len(bom), codec, errors)
    except UnicodeError as error:
        raise refusals.Undecodable(file, name) from error
    if any("\0" in piece for piece in text.pieces()):
        raise _binary(file, data)
    return Content(data, text, codec, bom)


def _decoded(data: bytes, start: int, codec: str, errors: str) -> Text:
    """Block by block, so that a large file never holds the interpreter for long."""
    # With each block, UTF-7's decoder starts again from the last ASCII character.
    size = max(len(data), _BLOCK) if codec == "utf-7" else _BLOCK
    blocks = (data[at : at + size] for at in range(start, len(data), size))
    return Text.joined(codecs.iterdecode(blocks, codec, errors))


def _binary(file: str, data: bytes) -> refusals.LooksBinary:
    nul = data.find(b"\0")
    return refusals.LooksBinary(file, data.count(b"\n", 0, nul) + 1 if nul >= 0 else None)
