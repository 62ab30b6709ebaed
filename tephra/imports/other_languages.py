"""For a language with no resolver: changes nothing, and points at what probably needs mending."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.imports.project import Project
from tephra.imports.resolver import Mending, Move, Paste, Piece, Rename
from tephra.syntax.languages import LANGUAGES, language_of
from tephra.syntax.refusals import SyntaxRefusal
from tephra.syntax.symbol_index import outline_of
from tephra.syntax.workers import isolated
from tephra.text.change import Span
from tephra.text.text import Text
from tephra.text.whole_words import whole_words

_KEYWORDS = r"import|using|use|require|require_relative|include|from|extern crate"
# An import up to the end of its line or, if it opens a bracket there, up to the closing one.
_IMPORT = re.compile(
    rf"^[ \t]*(?:#[ \t]*|pub(?:\(\w+\))? )?(?:{_KEYWORDS})\b"
    r"(?:[^\n;]*\{[^;]{0,2000};|[ \t]*\(\n[^)]{0,5000}\)|[ \t<\"'].*)",
    re.MULTILINE,
)
# The last word of a path or list item, which is the name that an import binds.
_BOUND = re.compile(r"(\w+)(?=[\"'>]?[ \t]*(?:[,;})]|//|$))|^\s*(\w+) \"", re.MULTILINE)
# These bring in names that the import does not show.
_OPAQUE = re.compile(r"include|using|require|\*")
_SAME_FAMILY = {"C": "C++", "C++": "C"}
# A file with one of these names is known by its folder.
_FOLDER_FILES = ("mod", "lib", "index", "init", "main")


@dataclass(frozen=True)
class Fallback:
    # The file suffixes that have a resolver of their own.
    resolved: tuple[str, ...]
    suffixes: tuple[str, ...] = ()

    def move(self, move: Move) -> Mending:
        mending = Mending()
        source = move.before.text(move.source) or ""
        _needs(mending, move.after, move.destination, move.source, source, move.pieces)
        names = _defined(move.source, source, [piece.taken for piece in move.pieces])
        for path, found in _mentions(move.after, names, _family(move.source)):
            if path != move.destination:
                mending.leave(path, found.start(), f"mentions {found[0]}")
        return mending

    def paste(self, paste: Paste) -> Mending:
        mending = Mending()
        source, text = paste.source, paste.source_text
        _needs(mending, paste.after, paste.destination, source, text, [paste.piece])
        return mending

    def rename(self, rename: Rename) -> Mending:
        mending = Mending()
        for word, endings in self._old_names(rename):
            for path, found in _mentions(rename.after, [word], endings):
                # A line that has changed was already mended by a resolver.
                before = rename.before.text(path)
                if before is None or _line_around(found) in before:
                    mending.leave(path, found.start(), f"mentions {word}")
        return mending

    def _old_names(self, rename: Rename) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each old name of the moved file or folder, with the endings of files that may use it."""
        old = rename.old
        others = [path for path in rename.files if path.suffix not in self.resolved]
        if old not in others:
            if code := [path for path in others if _is_code(path)]:
                yield old.name, tuple({ending for path in code for ending in _family(path)})
            return
        yield (old.parent.name if old.stem in _FOLDER_FILES else old.stem), _family(old)
        if not _is_code(old):
            endings = {ending for language in LANGUAGES for ending in language.suffixes}
            yield old.name, tuple(endings.difference(_family(old)))

    def unresolved(self, move: Move) -> Sequence[str]:
        return ()


def _needs(
    mending: Mending, after: Project, to: Path, source: Path, text: str, pieces: Sequence[Piece]
) -> None:
    """Adds to `left` the source's imports and other definitions that the text seems to use."""
    language = language_of(source.name)
    if to == source or (language and not language.is_code):
        return
    arrived, start = after.text(to) or "", pieces[0].placed.start
    used = set(re.findall(r"\w+", " ".join(text[slice(*piece.taken)] for piece in pieces)))
    present = set(_imports(arrived))
    for statement in _imports(text):
        bound = {last or alias for last, alias in _BOUND.findall(statement)}
        if statement not in present and (bound & used or _OPAQUE.search(statement)):
            mending.leave(to, start, f"probably needs {statement[:200]}")
    own = _defined(to, arrived, [Span(0, len(arrived))])
    own |= _defined(source, text, [piece.taken for piece in pieces])
    if stayed := sorted(used & _defined(source, text, [Span(0, len(text))]) - own):
        mending.leave(to, start, f"uses {', '.join(stayed[:20])} of {source.name}")


def _imports(text: str) -> Iterator[str]:
    """The text's imports, each on one line. Each line of a Go import list is one import."""
    for statement in _IMPORT.findall(text):
        if statement.endswith("\n)"):
            yield from (f"import {one.strip()}" for one in statement.split("\n")[1:-1] if one)
        else:
            yield " ".join(statement.split())


@isolated
def _defined(path: Path, whole: str, spans: Sequence[Span]) -> set[str]:
    """The names of the outermost definitions within these spans."""
    text = Text.of(whole)
    try:
        symbols = outline_of(str(path), text).symbols
    except SyntaxRefusal:
        return set()
    names, reached = set(), 0
    for symbol in symbols:
        offset = text.lines.end(symbol.name_line) - 1
        if symbol.first_line > reached and any(start <= offset < end for start, end in spans):
            names.add(symbol.path[-1])
            reached = symbol.last_line
    return names


def _mentions(
    project: Project, words: Collection[str], endings: tuple[str, ...]
) -> Iterator[tuple[Path, re.Match[str]]]:
    """The first mention of each word in each file."""
    pattern = whole_words(words)
    for path in project.containing(words, endings):
        first: dict[str, re.Match[str]] = {}
        for found in pattern.finditer(project.text(path) or ""):
            first.setdefault(found[0], found)
        yield from ((path, found) for found in first.values())


def _line_around(found: re.Match[str]) -> str:
    text = found.string
    end = text.find("\n", found.end())
    return text[text.rfind("\n", 0, found.start()) + 1 : end if end >= 0 else None]


def _is_code(path: Path) -> bool:
    language = language_of(path.name)
    return language is not None and language.is_code


def _family(path: Path) -> tuple[str, ...]:
    """The endings of files that can refer to this one."""
    if (language := language_of(path.name)) is None:
        return (path.suffix or path.name,)
    names = (language.name, _SAME_FAMILY.get(language.name))
    return tuple(suffix for one in LANGUAGES if one.name in names for suffix in one.suffixes)
