"""Where in a file new statements go, and which lines go with a statement that is removed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, takewhile

from tephra.imports.javascript.facts import Link, Module
from tephra.imports.javascript.specifier_lookup import is_relative
from tephra.text.change import Span

_ABOUT_NEXT_LINE = re.compile(r"@ts-(ignore|expect-error)|-next-line|(prettier|biome)-ignore")
_ABOUT_FILE = re.compile(
    r"^#!|<reference|@(ts-(no)?check|file|flow|jsx|license|module)|eslint-(disable|env)\s"
    r"|copyright|SPDX",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#!.*|//.*|/\*(?s:.*?)\*/")
_REST_OF_LINE = re.compile(r"[ \t]*(//.*|/\*.*?\*/[ \t]*)?(\n|\Z)")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def below(text: str, statement: Span, lines: str) -> tuple[int, str]:
    """Where to insert whole lines so that they follow a statement, and what to insert."""
    margin = text[line_start(text, statement.start) : statement.start]
    lines = re.sub(r"(?m)^(?=.)", margin if margin.isspace() else "", lines)
    rest = _REST_OF_LINE.match(text, statement.end)
    if rest and rest[2]:
        return rest.end(), lines + "\n"
    return (rest.end(), "\n" + lines) if rest else (statement.end, f"\n{lines}\n")


def lines_of(text: str, statement: Span) -> Span:
    """The span to remove with a statement.

    If no other code shares its lines, that includes its trailing comment and any comments such as
    `@ts-ignore` above it.
    """
    start, rest = line_start(text, statement.start), _REST_OF_LINE.match(text, statement.end)
    if not rest or text[start : statement.start].strip():
        return Span(statement.start, statement.end + text.startswith(" ", statement.end))
    while start:
        above = text[line_start(text, start - 1) : start]
        if not above.lstrip().startswith(("//", "/*")) or not _ABOUT_NEXT_LINE.search(above):
            break
        start -= len(above)
    return Span(start, rest.end())


def removals(text: str, statements: Collection[Span], busy: Collection[int]) -> Iterator[Span]:
    """The spans to delete with these statements.

    Blank lines that would double up go too, unless text is inserted there, at a `busy` offset.
    """
    runs: list[Span] = []
    for lines in sorted(lines_of(text, statement) for statement in statements):
        joins = runs and not text[runs[-1].end : lines.start].strip()
        if joins and not any(runs[-1].end <= offset <= lines.start for offset in busy):
            runs[-1] = Span(runs[-1].start, lines.end)
        else:
            runs.append(lines)
    floor = 0
    for start, end in runs:
        after_gap = start == 0 or text.endswith("\n\n", 0, start)
        filled = any(start <= offset <= end for offset in busy) and text[end : end + 1] in "\n"
        if after_gap and not filled:
            while text.startswith("\n", end):
                end += 1
            while end == len(text) and start > floor and text.endswith("\n\n", 0, start):
                start -= 1
        floor = end
        yield Span(start, end)


def leading_imports(module: Module, limit: int) -> list[Link]:
    """The imports that come before any other code, and before `limit`."""
    linked = {link.statement for link in module.links if link.specifier}
    leading = set(takewhile(linked.__contains__, module.statements))
    found = [link for link in module.links if link.statement in leading and not link.exports]
    return [link for link in found if link.statement.end <= limit]


def rank(specifier: str) -> int:
    """The usual order of groups: Node's own modules, packages, aliases and relative paths."""
    if is_relative(specifier):
        return 3
    return 2 if specifier.startswith(("#", "~", "@/")) else int(not specifier.startswith("node:"))


def separates_groups(module: Module) -> bool:
    return any(
        "\n\n" in module.text[above.statement.end : link.statement.start]
        and rank(_source(above)) != rank(_source(link))
        for above, link in pairwise(leading_imports(module, len(module.text)))
    )


def among(module: Module, links: Sequence[Link], specifier: str, lines: str) -> tuple[int, str]:
    """Where and what to insert for an import: in its group, and in order if the group is sorted."""
    text, own = module.text, rank(specifier)
    group = [link for link in links if rank(_source(link)) == own]
    gap = "\n" * (not group and separates_groups(module))
    keys = [_order(_source(link)) for link in group]
    earlier = group or [link for link in links if rank(_source(link)) < own]
    if len(keys) > 1 and keys == sorted(keys):
        earlier = [link for link in group if _order(_source(link)) <= _order(specifier)]
    if earlier:
        return below(text, earlier[-1].statement, gap + lines)
    return lines_of(text, (group or links)[0].statement).start, lines + "\n" + gap


def beside(module: Module, link: Link, specifier: str, lines: str) -> tuple[int, str]:
    """Where and what to insert for a statement split off `link`, in order if its neighbours are."""
    if len(link.declarators) > 1:
        # A later part of the statement may use the names.
        start = link.statement.start
        margin = module.text[line_start(module.text, start) : start]
        return start, f"{lines}\n".replace("\n", "\n" + margin * margin.isspace())
    leading = leading_imports(module, len(module.text))
    peers = leading if link in leading else [one for one in module.links if one.form is link.form]
    keys = [_order(_source(one)) for one in peers if rank(_source(one)) == rank(specifier)]
    hoisted = link in leading or link.exports
    if hoisted and len(set(keys)) > 1 and keys == sorted(keys):
        return among(module, peers, specifier, lines)
    return below(module.text, link.statement, lines)


def top(module: Module, limit: int, lines: str) -> tuple[int, str]:
    """Where and what to insert for a file's first imports: under its directives and header."""
    text = module.text
    end = min([limit, *(statement.start for statement in module.statements[:1])])
    header = max((one for one in module.directives if one.end <= end), default=Span(0, 0))
    for comment in _COMMENT.finditer(text, header.end, end):
        if _ABOUT_FILE.search(comment[0]) or text.startswith("\n\n", comment.end()):
            header = Span(*comment.span())
    if not header.end:
        return 0, lines + ("\n" if text.startswith("\n") or not text else "\n\n")
    offset, lines = below(text, header, "\n" + lines)
    return offset, lines + "\n" * (text[offset : offset + 1] not in "\n")


def bottom(module: Module, gone: Collection[Span], lines: Sequence[str]) -> tuple[int, str]:
    """Where and what to insert for final exports: with the links there, or after a blank line."""
    text, block = module.text, "\n".join(lines)
    end = len(text.rstrip("\n"))
    if not end:
        return 0, block + "\n"
    last = next((link for link in module.links if link.statement.end == end), None)
    joins = last and (last.exports or last.statement in gone)
    return below(text, Span(line_start(text, end), end), "\n" * (not joins) + block)


def _source(link: Link) -> str:
    return link.specifier.text if link.specifier else ""


def _order(specifier: str) -> str:
    return specifier.lower()
