"""Java. Moving `Shape` after `Pair`:

@Deprecated        | record Pair() {}
interface Shape {} | @Deprecated
record Pair() {}   | interface Shape {}
"""

from tephra.syntax.languages.base import SLASH_COMMENT, Language


class Java(Language):
    name = "Java"
    suffixes = (".java",)
    overload = b""
    loader = "tree_sitter_java:language"
    lead = rf"{SLASH_COMMENT}|@(?!interface\b)[\w.]+"
    strings = ("string_literal", "string_fragment", "multiline_string_fragment", "escape_sequence")
