"""PHP. Moving `load` after `Box`:

<?php              | <?php
#[Pure]            | class Box {}
function load() {} | #[Pure]
class Box {}       | function load() {}
"""

import re

from tephra.syntax.languages.base import SLASH_COMMENT, Language
from tephra.text.text import Text

# An opening tag, unless it starts a string.
_TAG = re.compile(r"""(?<!["'])<\?(php|=)""")


class Php(Language):
    name = "PHP"
    suffixes = (".php", ".phtml")
    interpreters = ("php",)
    loader = "tree_sitter_php:language_php"
    lead = rf"{SLASH_COMMENT}|#(?=\[)|#[^\r\n]*"
    strings = (
        "string",
        "encapsed_string",
        "string_content",
        "escape_sequence",
        "text",
        "heredoc",
        "heredoc_body",
        "nowdoc",
        "nowdoc_body",
        "nowdoc_string",
    )

    def dialect(self, text: Text) -> Language:
        tagged = any(_TAG.search(piece) for piece in text.pieces())
        return self if tagged else _UNTAGGED


class _Untagged(Php):
    """Code with no opening tag, such as a clip, which the main grammar would take for HTML."""

    loader = "tree_sitter_php:language_php_only"


_UNTAGGED = _Untagged()
