"""Notes the ties between moved code and its source that no import mends."""

from __future__ import annotations

import re
from pathlib import Path

from tephra.imports.javascript.arriving import Arrival
from tephra.imports.javascript.draft import Draft
from tephra.imports.javascript.module import within
from tephra.imports.javascript.resolution import JAVASCRIPT, TYPESCRIPT, stem


def note_loose_ends(arrival: Arrival, source: Draft) -> None:
    _in_source(arrival, source)
    _in_destination(arrival, source)


def _in_source(arrival: Arrival, source: Draft) -> None:
    module = source.module
    # A local definition that has left is a name that its function can no longer find.
    for name in module.uses.keys() - arrival.old.uses.keys():
        source.leave(module.uses[name][0].span.start, f"{name} was local, and has moved")
    types = arrival.before.module(Path(stem(source.path) + ".d.ts"))
    for declaration in arrival.declarations:
        name, word = declaration.name, re.escape(declaration.name)
        if declaration.keyword == "exports" and (found := re.search(rf"\b{word}\b", module.text)):
            source.leave(found.start(), f"uses {name}, which has moved")
        if source.path.suffix in TYPESCRIPT and declaration.keyword != "class":
            # TypeScript lets only the file that declares a function add properties to it.
            adding = re.compile(rf"{word}\.[\w$]+\s*=[^=]")
            for start, _ in module.effects:
                if adding.match(module.text, start):
                    source.leave(start, f"adds to {name}, which has moved")
        if source.path.suffix in JAVASCRIPT and name in types.exported:
            source.leave(0, f"its .d.ts file still declares {name}")


def _in_destination(arrival: Arrival, source: Draft) -> None:
    draft, old = arrival.draft, arrival.old
    start = draft.placed[0].start
    if any(within(link.statement, arrival.taken) for link in old.stars):
        draft.leave(start, f"{source.path.name} has lost an `export *`")
    loaded = any(one.target == draft.path and not one.type_only for one in source.wanted)
    if not loaded and any(within(effect, arrival.taken) for effect in old.effects):
        draft.leave(start, f"has statements that loading {source.path.name} no longer runs")
    for span in draft.placed:
        for found in re.compile(r"\bexports\.([\w$]+)").finditer(draft.module.text, *span):
            if found[1] in source.module.exported and not old.has_esm_syntax:
                draft.leave(found.start(), f"{found[0]} meant the export of {source.path.name}")
