"""Python's resolver.

| Job | Modules |
|---|---|
| Read one file | `facts`, from `parsing`, `scopes` and `names_in_expressions` |
| Follow names across files | `module_names`, `program`, `name_users`, `cycles`, `string_mentions` |
| Edit one file | `file_edits`, with `import_style`, `existing_imports` and `new_imports` |
| Mend a move | `moving` joins `destination_imports`, `source_imports` and `importers` |
| Refuse it, or fill `left` | `unmendable_moves`; `unmended_references` and `side_effects` |
| Finish a move | `cycle_remedies` for a cycle, then `stubs` |
| Mend a paste or a rename | `pasting`; `renaming`, which asks `modules_after_rename` |
"""

from __future__ import annotations

from collections.abc import Sequence

from tephra.imports.python.cycle_remedies import mend_move
from tephra.imports.python.destination_imports import BUILTINS
from tephra.imports.python.facts import Module
from tephra.imports.python.module_names import SUFFIXES
from tephra.imports.python.pasting import mend_paste
from tephra.imports.python.program import whole
from tephra.imports.python.renaming import mend_rename
from tephra.imports.resolver import Mending, Move, Paste, Rename


class PythonResolver:
    suffixes = SUFFIXES

    def move(self, move: Move) -> Mending:
        return mend_move(move)

    def paste(self, paste: Paste) -> Mending:
        return mend_paste(paste)

    def rename(self, rename: Rename) -> Mending:
        return mend_rename(rename)

    def unresolved(self, move: Move) -> Sequence[str]:
        files = (move.destination, move.source)
        before = [whole(move.before.text(file) or "") for file in files]
        after = [whole(move.after.text(file) or "") for file in files]
        if any(facts.error is not None for facts in before + after):
            return []
        known = {name for facts in before for name in _undefined(facts)}
        names = (name for facts in after if not facts.stars for name in _undefined(facts))
        return [name for name in dict.fromkeys(names) if name not in known]


def _undefined(facts: Module) -> list[str]:
    names = [*(use.name for use in facts.global_uses), *(facts.exports or ())]
    return [name for name in names if name not in facts.globals and name not in BUILTINS]


RESOLVER = PythonResolver()
