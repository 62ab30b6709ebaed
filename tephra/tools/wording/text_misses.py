"""Builds the errors for text that is absent or occurs the wrong number of times.

Addresses by text and `edit_block` each get messages that use their own argument names.
"""

from tephra.engine.operations.replace import BlockMissed, location
from tephra.errors import TephraError
from tephra.text.addressing.lf_text import Normalized
from tephra.text.addressing.matching import MAX_MATCHES, Absent, Miscounted
from tephra.text.change import Span
from tephra.text.preview import counted, line_label, shortened
from tephra.text.text import Text
from tephra.tools.wording.listings import Json

_MAX_CANDIDATES, _MAX_QUOTED = 10, 200
# A candidate shows this much of its line on each side of where it starts.
_CONTEXT = 40


def absent(file: str, text: Text, miss: Absent) -> TephraError:
    where = _scope(file, miss.within)
    if miss.argument == "find_end":
        where += f" after find, which ends on line {text.lines.at(miss.searched.start - 1)}"
    problem = f"{miss.argument} {shortened(miss.wanted)!r} does not occur in {where}."
    advice, details = _closest(text, miss, miss.nearest(text))
    return TephraError("not_found", f"{problem} {advice}", file=file, **details)


def miscounted(file: str, text: Text, miss: Miscounted) -> TephraError:
    problem = f"{miss.argument} occurs {counted(miss.found, 'time')} in {_scope(file, miss.within)}"
    if miss.expected is None:
        limit = f"the limit is {MAX_MATCHES:,}. Add surrounding text, or within."
        return TephraError("too_large", f"{problem}; {limit}", file=file, matches=miss.found)
    shown = miss.first[:_MAX_CANDIDATES]
    return TephraError(
        "invalid_argument",
        f"{problem}: {_at_lines(text, shown, miss.found)}. Add surrounding text, or within and a "
        "symbol. In a target, all: true takes every one.",
        file=file,
        matches=miss.found,
        candidates=[_candidate(text, span) for span in shown],
    )


def block_missed(refusal: BlockMissed) -> TephraError:
    file, text, miss = refusal.file, refusal.text, refusal.miss
    if isinstance(miss, Absent):
        advice, details = _closest(text, miss, refusal.nearest)
        message = f"old_string does not occur in {file}. {advice}"
        return TephraError(
            "expect_mismatch", message, file=file, matches=0, locations=[], **details
        )
    return TephraError(
        "expect_mismatch",
        f"old_string occurs {counted(miss.found, 'time')} in {file}, not {miss.expected:,}: "
        f"{_at_lines(text, miss.first, miss.found)}. Add surrounding text to single out what you "
        f"mean, or send expected_replacements={miss.found}.",
        file=file,
        matches=miss.found,
        locations=[location(text, span)._asdict() for span in miss.first],
    )


def _scope(file: str, within: str | None) -> str:
    return f"{shortened(within)} in {file}" if within else file


def _at_lines(text: Text, shown: list[Span], found: int) -> str:
    lines = ", ".join(str(text.lines.at(span.start)) for span in shown)
    return f"at line {lines}{', …' * (found > len(shown))}"


def _candidate(text: Text, span: Span) -> Json:
    lines = text.lines
    first, last = lines.covering(*span)
    start = max(lines.start(first), span.start - _CONTEXT)
    shown = text[start : min(lines.end(first), span.start + _CONTEXT)]
    return {"start_line": first, "end_line": last, "text": shown.strip()}


def _closest(text: Text, miss: Absent, near: Span | None) -> tuple[str, Json]:
    """What to do next, and the field that has the nearest text."""
    if near is None:
        return "Read the file again.", {}
    closest = Normalized(text, near).string
    first, last = text.lines.covering(*near)
    advice = f"The closest text is at line {line_label(first, last)}"
    for theirs, ours in zip(closest.split("\n"), miss.wanted.split("\n"), strict=False):
        if ours not in theirs:
            theirs, ours = shortened(theirs, _MAX_QUOTED), shortened(ours, _MAX_QUOTED)
            advice += f", with {theirs!r} for your {ours!r}"
            break
    nearest = {"start_line": first, "end_line": last, "text": closest}
    return f"{advice}. Copy it from nearest.", {"nearest": nearest}
