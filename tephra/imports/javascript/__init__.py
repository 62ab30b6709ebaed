"""The resolver for JavaScript and TypeScript.

`reading` describes one file as a `Module`, and a `Program` follows names between modules.
`moving`, `pasting` and `renaming` decide what has to change, and `file_edits` writes it in each
file's own style. `cycles` then checks that the modules still load.
"""

from tephra.imports.javascript.resolver import JavaScript

RESOLVER = JavaScript()
