"""Search and replace: a literal string, found an exact number of times."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from tephra.errors import TephraError
from tephra.text.addressing import search
from tephra.text.addressing.normalized import Normalized
from tephra.text.change import Change, Span
from tephra.text.preview import counted, line_label, shortened
from tephra.text.text import Text

_MAX_SHOWN = 20

Location = dict[str, int]


@dataclass(frozen=True)
class Substitution:
    old: str
    new: str
    count: int = 1
    ignore_whitespace: bool = False
    unescape: bool = False

    def find(self, file: str, normalized: Normalized, *, suggest: bool = True) -> list[Span]:
        """The matches in `normalized.string`. With none, `suggest` looks for the nearest miss."""
        wanted = normalized.normalize(search.unescaped(self.old) if self.unescape else self.old)
        found, spans = normalized.string.count(wanted), search.exact(normalized.string, wanted)
        if not found and self.ignore_whitespace:
            loosely = list(search.loose(normalized.string, wanted))
            found, spans = len(loosely), iter(loosely)
        if found == self.count:
            return list(spans)
        if found:
            raise self._miscounted(
                file, found, locations(normalized, list(islice(spans, _MAX_SHOWN)))
            )
        raise _missed(
            file, normalized, wanted, search.nearest(normalized.string, wanted) if suggest else None
        )

    def change(self, normalized: Normalized, spans: list[Span]) -> Change:
        # Where a file mixes endings, an agent that spells out CRLF is choosing between them.
        chosen = len(normalized.text.endings) > 1 and "\r\n" in self.new
        return normalized.replaced(spans, self.new, keep_endings=chosen)

    def _miscounted(self, file: str, found: int, shown: list[Location]) -> TephraError:
        lines = ", ".join(str(location["start_line"]) for location in shown)
        return TephraError(
            "expect_mismatch",
            f"old_string occurs {counted(found, 'time')} in {file}, not {self.count:,}: at line "
            f"{lines}{', …' * (found > len(shown))}. Add surrounding text to single out what you "
            f"mean, or send expected_replacements={found}.",
            file=file,
            matches=found,
            locations=shown,
        )


def locations(normalized: Normalized, spans: list[Span]) -> list[Location]:
    return [_location(normalized.text, span) for span in normalized.real(spans)]


def _location(text: Text, span: Span) -> Location:
    (start_line, start_col), (end_line, end_col) = map(text.lines.position, span)
    return {
        "start_line": start_line,
        "end_line": end_line,
        "start_col": start_col,
        "end_col": end_col,
    }


def _missed(file: str, normalized: Normalized, wanted: str, near: Span | None) -> TephraError:
    message = f"old_string does not occur in {file}."
    details: dict[str, Any] = {"file": file, "matches": 0, "locations": []}
    if near is None:
        return TephraError("expect_mismatch", f"{message} Read the file again.", **details)
    closest = normalized.string[near.start : near.end]
    first, last = normalized.text.lines.covering(*normalized.real([near])[0])
    message += f" The closest text is at line {line_label(first, last)}"
    for theirs, ours in zip(closest.split("\n"), wanted.split("\n"), strict=False):
        if ours not in theirs:
            message += f", with {shortened(theirs, 200)!r} for your {shortened(ours, 200)!r}"
            break
    details["nearest"] = {"start_line": first, "end_line": last, "text": closest}
    return TephraError("expect_mismatch", f"{message}. Copy it from nearest.", **details)
