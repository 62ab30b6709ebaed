"""Reads the comments that TypeScript takes for code: JSDoc types and `/// <reference>`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tephra.imports.javascript.facts import (
    Meaning,
    Module,
    Reference,
    Role,
    Scope,
    Specifier,
    When,
)
from tephra.text.change import Span

_REFERENCE = re.compile(r"""///\s*<reference\s+path\s*=\s*['"]([^'"]+)""")
_IMPORT = re.compile(
    r"""import\(\s*['"](?P<type>[^'"\n]+)['"]\s*\)(?:\.(?P<name>[\w$]+))?"""
    r"""|@import\s[^'"@]+from\s*['"](?P<tag>[^'"\n]+)"""
)
_TYPE = re.compile(r"@(?!link)\w+\s+\{(.*)\}")
_NAME = re.compile(r"""(?<![\w$.'"/])([^\W\d][\w$]*+)(?!\??:)(?:\.([\w$]+))?""")


def read_comment(
    module: Module, comment: Span, scope: Scope, documented: bool
) -> Iterator[Specifier | Reference]:
    text = module.text
    if path := _REFERENCE.match(text, *comment):
        yield Specifier(path[1], Span(*path.span(1)), Role.PATH)
    if not documented or not text.startswith("/**", comment.start):
        return
    for found in _IMPORT.finditer(text, *comment):
        group = "type" if found["type"] else "tag"
        names = frozenset([found["name"]]) if found["name"] else None
        yield Specifier(found[group], Span(*found.span(group)), Role.CALL, names)
    for braces in _TYPE.finditer(text, *comment):
        for name in _NAME.finditer(text, *braces.span(1)):
            span = Span(*name.span(1))
            yield Reference(
                name[1], span, Meaning.ANY, When.NEVER, scope, name[2], name.end(), documentary=True
            )
