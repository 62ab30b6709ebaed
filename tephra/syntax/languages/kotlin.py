"""Kotlin. Moving `String.shout` after `Box`:

@JvmName("loud")       | class Box
fun String.shout() = 1 | @JvmName("loud")
class Box              | fun String.shout() = 1
"""

import re

from tree_sitter import Node

from tephra.syntax.languages.base import SLASH_COMMENT, Language, commented

_ARGUMENT = rb'"(?:\\.|[^"\\])*+"|[^()"]'
_ANNOTATION = re.compile(
    rb"(?m)^@(?!file:)[\w.:]+\((?:%b|\((?:%b)*+\))*+\)" % (_ARGUMENT, _ARGUMENT)
)


class Kotlin(Language):
    name = "Kotlin"
    suffixes = (".kt", ".kts")
    interpreters = ("kotlin",)
    overload = b""
    loader = "tree_sitter_kotlin:language"
    lead = rf"{SLASH_COMMENT}|@[\w.:]+"
    strings = ("multiline_string_literal", "string_content")

    def is_misread(self, root: Node) -> bool:
        """At the top level, the grammar may take an annotation's arguments for an expression."""
        return any(child.type.endswith("_expression") for child in root.children)

    def simplified(self, source: bytes) -> bytes:
        return _ANNOTATION.sub(commented, source)
