"""C, without its preprocessor. Moving `name` after `point`:

char *name(void) {}      | struct point { int x; };
struct point { int x; }; | char *name(void) {}
"""

import re

from tree_sitter import Node

from tephra.syntax.languages.base import SLASH_COMMENT, Language, blanked, commented

_MACRO = rb"(?:_*[A-Z][A-Z0-9_]{2,}|__[a-z_]+)\b(?:[ ]?\((?:[^()\n]|\([^()\n]*\))*+\))?"
# A macro between `class` and its name, or between a function's parameters and its end.
_INSIDE = re.compile(
    rb"(?:(?<=class )|(?<=struct ))%b(?= +(?!final\b)\w+\s*(?:final\b|[:{]))"
    rb"|(?:(?<=\))|(?<=\) const))(?:\s+%b)++(?=\s*[;{])" % (_MACRO, _MACRO)
)
# A calling convention, between a function's type and its name.
_CONVENTION = re.compile(
    rb"(\b(?:void|int|char|long|double|bool|\w+_t|[A-Z]\w+)[ *]+)([A-Z_]{3,})(?= +\w+\()"
)
_ALONE = re.compile(rb"(?m)^[ \t]*%b(?=[ \t]*\r?\n(?!\s*[{),:]))" % _MACRO)
_STANDS_APART = re.compile(rb"BEGIN|END|PUSH|POP|Q_OBJECT")


class C(Language):
    name = "C"
    suffixes: tuple[str, ...] = (".c",)
    loader = "tree_sitter_c:language"
    lead = rf"{SLASH_COMMENT}|(?=\[\[)"
    preprocessor = True
    wrappers: tuple[str, ...] = ("declaration", "type_definition", "field_declaration")
    # The grammar does not look inside a macro, which may hold a string that spans lines.
    strings = ("string_literal", "raw_string_content", "escape_sequence", "preproc_arg")

    def bare_name(self, node: Node) -> Node | None:
        name: Node | None = node
        while name and name.type.endswith("declarator") and name.named_children:
            inner = (child for child in name.named_children if not child.type.endswith("modifier"))
            name = name.child_by_field_name("declarator") or next(inner, None)
        return name

    def simplified(self, source: bytes) -> bytes:
        """Hides macros. One on a line of its own becomes a comment, to go with what follows."""

        def alone(found: re.Match[bytes]) -> bytes:
            apart = len(found[0].strip()) < len(b"/**/") or _STANDS_APART.search(found[0])
            return blanked(found) if apart else commented(found)

        source = _CONVENTION.sub(lambda found: found[1] + b" " * len(found[2]), source)
        return _ALONE.sub(alone, _INSIDE.sub(blanked, source))
