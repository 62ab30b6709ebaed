"""CSS, where a symbol is a selector or an at-rule. Moving `.card, a` after `@media print`:

/* Cards */          | @media print {}
.card, a { top: 0; } | /* Cards */
@media print {}      | .card, a { top: 0; }
"""

import re

from tephra.syntax.languages.base import Language


class Css(Language):
    name = "CSS"
    suffixes = (".css",)
    loader = "tree_sitter_css:language"
    lead = r"/\*.*?\*/"
    strings = ("string_value", "string_content", "escape_sequence")
    directives = rb"/\*!"

    @property
    def is_code(self) -> bool:
        return False

    def names(self, written: str) -> list[str]:
        prelude = re.sub(r"/\*.*?\*/", "", written).partition("{")[0]
        return [re.sub(r" *, *", ", ", prelude).strip()]
