"""Why a symbol or a tree cannot be used. `tools.wording.syntax_refusals` words each one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tephra.errors import Refusal

MAX_CANDIDATES = 12

ParserLimit = Literal["time", "depth", "size"]


class SyntaxRefusal(Refusal):
    pass


@dataclass
class NoLanguage(SyntaxRefusal):
    name: str


@dataclass
class BeyondParser(SyntaxRefusal):
    # None for text that is in no file.
    name: str | None
    limit: ParserLimit


@dataclass
class ParserFailed(SyntaxRefusal):
    """The worker ended, had to be ended or never began."""

    how: Literal["crashed", "hung", "not_started"]
    # In the system's words.
    reason: str | None = None


class Candidate(NamedTuple):
    # A name that matches this symbol and no other.
    name: str
    first_line: int
    last_line: int


@dataclass
class UnclearName(SyntaxRefusal):
    """A name does not lead to one symbol. The candidates are the first of `count`."""

    name: str
    symbol: str
    candidates: Sequence[Candidate]
    count: int


class Ambiguous(UnclearName):
    pass


class MayBeHidden(UnclearName):
    """It has one match, but a syntax error may hide another."""


@dataclass
class NoSuchSymbol(UnclearName):
    # The line that the agent gave with `@`, and the line of a syntax error in the file.
    line: int | None
    error_line: int | None


class Doubt(NamedTuple):
    """Why the lines found for a definition may not be all of it, or may be more."""

    why: Literal[
        "error",
        "heredoc",
        "twin",
        "shared_line",
        "indented_below",
        "crooked_brace",
        "error_above",
        "lost_decorator",
    ]
    # The line of the error or, for "twin", another name that the same statement defines.
    detail: int | str | None = None


@dataclass
class ExtentInDoubt(SyntaxRefusal):
    name: str
    line: int
    symbol: str
    doubt: Doubt


@dataclass
class IndentInsideLine(SyntaxRefusal):
    name: str
    line: int


@dataclass
class JoinsScalar(SyntaxRefusal):
    name: str


@dataclass
class ReparentsKey(SyntaxRefusal):
    name: str
    line: int
    key: str
    by_indentation: bool
