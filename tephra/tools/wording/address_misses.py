"""Turns addresses that did not fit into errors from which an agent recovers in one step."""

from collections.abc import Sequence
from typing import Any

from tephra.errors import TephraError
from tephra.text.addressing.address import Malformed, Mismatch, Miss, OutOfRange
from tephra.text.addressing.anchor import Anchor, Finder
from tephra.text.addressing.matching import Absent, Miscounted
from tephra.text.preview import shortened
from tephra.text.text import Text
from tephra.tools.wording.text_misses import absent, miscounted

# The message spells out this many problems; `problems` has them all.
_MAX_EXPLAINED = 3


def explain_misses(misses: Sequence[tuple[str, Text, Miss]]) -> TephraError:
    """The error for a call's failed addresses, each given with its file's name and text."""
    finders = {id(text): Finder(text) for _, text, _ in misses}
    problems = []
    sentences: list[str] = []
    for file, text, miss in misses:
        match miss:
            case Malformed(reason):
                return TephraError("invalid_argument", f"{file}: {reason}.")
            case OutOfRange():
                return _out_of_range(file, text, miss, finders[id(text)])
            case Absent():
                return absent(file, text, miss)
            case Miscounted():
                return miscounted(file, text, miss)
            case Mismatch(failures):
                for argument, anchor, offset in failures:
                    problem = _problem(file, argument, anchor, offset, finders[id(text)])
                    problems.append(problem)
                    if len(sentences) < _MAX_EXPLAINED:
                        sentences.append(_sentence(problem, anchor, offset, finders[id(text)]))
    if len(problems) > len(sentences):
        sentences.append(f"See problems for {len(problems) - len(sentences)} more.")
    return TephraError("expect_mismatch", " ".join(sentences), problems=problems)


def _out_of_range(file: str, text: Text, miss: OutOfRange, finder: Finder) -> TephraError:
    lines = text.lines
    start = lines.start(miss.line)
    found = _found_at(Anchor(miss.expect, text), start, finder) if miss.expect else []
    details: dict[str, Any] = {"file": file, "line_count": lines.count, "found_at": found}
    if miss.char is None:
        last = lines.count + (not lines.is_start(len(text)))
        message = (
            f"{file} has no line {miss.line}: it has {lines.count}. To append, use line {last}."
        )
    else:
        length = lines.end(miss.line) - start
        details |= {
            "line_length": length,
            "preview": shortened(text[start : start + min(length, 200)]),
        }
        message = (
            f"{file}:{miss.line} has {length} characters, so {miss.char} is past its end. "
            f"Leave out end_char to reach the end; char {length + 1} appends to the line."
        )
    if found:
        message += f" The expected text is at line {found[0]['line']}, char {found[0]['char']}."
    return TephraError("out_of_range", message, **details)


def _problem(
    file: str, argument: str, anchor: Anchor, offset: int, finder: Finder
) -> dict[str, Any]:
    text, length = anchor.text, max(len(anchor.expected), 40)
    if argument == "expect":
        line, char = text.lines.position(offset)
        actual = text[offset : offset + length]
    else:
        line, char = text.lines.position(max(offset - 1, 0))
        actual = text[offset - length : offset]
    found = _found_at(anchor, offset, finder)
    return {"file": file, "anchor": argument, "line": line, "char": char} | {
        "actual": actual,
        "found_at": found,
    }


def _found_at(anchor: Anchor, near: int, finder: Finder) -> list[dict[str, Any]]:
    def position(offset: int) -> dict[str, Any]:
        return dict(zip(("line", "char"), anchor.text.lines.position(offset), strict=True))

    return [
        {**position(span.start), "after": position(span.end)}
        for span in finder.occurrences(anchor, near)
    ]


def _sentence(problem: dict[str, Any], anchor: Anchor, offset: int, finder: Finder) -> str:
    failed = (
        f"{problem['anchor']} {shortened(anchor.expected)!r} does not hold at "
        f"{problem['file']}:{problem['line']}:{problem['char']}."
    )
    if problem["found_at"]:
        nearest = problem["found_at"][0]
        if problem["anchor"] == "expect_end":
            last = nearest["after"]["line"] - (nearest["after"]["char"] == 1)
            return f"{failed} It ends on line {last}: end the range there."
        return (
            f"{failed} It is at line {nearest['line']}, char {nearest['char']}: send that position."
        )
    if span := finder.near_miss(anchor, offset):
        closest = anchor.text[span.start : span.end]
        return (
            f"{failed} Closest, at line {anchor.text.lines.at(span.start)}: "
            f"«{_visible(closest)}», against your «{_visible(anchor.expected)}»."
        )
    return f"{failed} Nothing like it was found: read the file again."


def _visible(text: str) -> str:
    return text.translate(str.maketrans({" ": "·", "\t": "→", "\n": "⏎", "\r": ""}))
