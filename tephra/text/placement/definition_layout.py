"""How definitions sit among their neighbours: their margin, and the blank lines between them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Spacing:
    """Blank lines between neighbours at one level of a file. None where it has no example."""

    between_blocks: int | None
    between_values: int | None
    # The language's default number of blank lines between blocks.
    usual: int


@dataclass(frozen=True)
class Layout:
    """The indentation and spacing of consecutive definitions.

    A constant or a field counts as a value, and gets other blank lines than a function or class.
    """

    margin: str
    starts_with_value: bool
    ends_with_value: bool
    spacing: Spacing
    # They share a line with their neighbours, as JSON's members may.
    inline: bool = False
