"""C#. Moving `Shape` after `Pair`:

[Obsolete]          | record Pair(int A);
interface Shape {}  | [Obsolete]
record Pair(int A); | interface Shape {}
"""

import re

from tephra.syntax.languages.base import SLASH_COMMENT, Language, blanked


class CSharp(Language):
    name = "C#"
    suffixes = (".cs", ".csx")
    overload = b""
    loader = "tree_sitter_c_sharp:language"
    lead = rf"{SLASH_COMMENT}|(?=\[)"
    preprocessor = True
    strings = (
        "verbatim_string_literal",
        "raw_string_literal",
        "raw_string_content",
        "interpolated_string_expression",
        "string_content",
    )

    def simplified(self, source: bytes) -> bytes:
        """The grammar knows `#if` only around whole statements and members."""
        return re.sub(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", blanked, source)
