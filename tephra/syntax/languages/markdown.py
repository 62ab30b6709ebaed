"""Markdown. Moving `Install` after `Use`:

# Install | # Use
## Linux  | # Install
# Use     | ## Linux
"""

from tephra.syntax.languages.base import Language


class Markdown(Language):
    name = "Markdown"
    suffixes = (".md", ".markdown")
    loader = "tree_sitter_markdown:language"
    prose = True
