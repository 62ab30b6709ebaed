"""Converts operations, parts and slots to and from SQLite rows."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from sqlite3 import Row
from typing import Any

from pydantic import TypeAdapter

from tephra.engine.history.operation import Kind, Operation, Part, Role
from tephra.engine.slots import Slot
from tephra.text.clip import Clip
from tephra.text.placement.definition_layout import Layout, Spacing
from tephra.workspace.document import Document
from tephra.workspace.file_operations import FileOperation

Columns = dict[str, object]


def timestamp(time: datetime) -> str:
    """Timestamps all have the same length, so that they sort as text."""
    return time.isoformat(timespec="microseconds")


def operation_columns(operation: Operation) -> Columns:
    return {
        "op": operation.id,
        "kind": operation.kind.value,
        "tool": operation.tool,
        "agent": operation.agent,
        "time": timestamp(operation.time),
        "summary": operation.summary,
        "paths": _json(operation.paths),
        "is_undo": operation.is_undo,
        "in_doubt": operation.in_doubt,
        "partial": operation.partial,
        "way_back": operation.way_back,
    }


def operations_from(rows: Iterable[Row]) -> dict[int, Operation]:
    """The operations by row id. They are linked to each other, but have no parts yet."""
    found = {row["id"]: (row, _operation(row)) for row in rows}
    operations = {id: operation for id, (_, operation) in found.items()}
    for row, operation in found.values():
        operation.fed_by = operations.get(row["fed_by"])
        # Only a later operation can have undone it, so these links never form a loop.
        if (row["undone_by"] or 0) > row["id"]:
            operation.undone_by = undo = operations.get(row["undone_by"])
            if undo:
                undo.undoes = [*undo.undoes, operation]
    return operations


def part_columns(part: Part) -> Columns:
    made = None if part.made is None else _json(part.made)
    return {"role": part.role.value, "made": made, "removed_in": part.removed_in}


def part_from(row: Row, document: Document, rev: int, edit_count: int) -> Part:
    made = None if row["made"] is None else _paths(row["made"])
    return Part(document, rev, Role(row["role"]), made, row["removed_in"], edit_count)


def inverse_columns(inverse: FileOperation) -> Columns:
    fields = {name: value for name, value in vars(inverse).items() if name != "data"}
    arguments = json.dumps(fields, default=str)
    return {
        "path": str(inverse.path),
        "action": type(inverse).__name__,
        "arguments": arguments,
        "data": vars(inverse).get("data"),
    }


def inverse_from(row: Row) -> FileOperation:
    fields = json.loads(row["arguments"]) | ({} if row["data"] is None else {"data": row["data"]})
    return _file_operations()[row["action"]].validate_python(fields)


@cache
def _file_operations() -> dict[str, TypeAdapter[FileOperation]]:
    return {kind.__name__: TypeAdapter(kind) for kind in FileOperation.__subclasses__()}


def slot_columns(slot: Slot) -> Columns:
    return {
        "source": str(slot.source),
        "start_line": slot.start_line,
        "end_line": slot.end_line,
        "tool": slot.tool,
        "time": timestamp(slot.time),
        "automatic": slot.automatic,
        **_clip_columns(slot.clip),
    }


def slot_from(row: Row, operations: Mapping[int, Operation]) -> Slot:
    return Slot(
        _clip(row),
        Path(row["source"]),
        row["start_line"],
        row["end_line"],
        row["tool"],
        automatic=bool(row["automatic"]),
        time=datetime.fromisoformat(row["time"]),
        filled_by=operations.get(row["filled_by"]),
    )


def _clip_columns(clip: Clip) -> Columns:
    return {
        "text": clip.text,
        "whole_lines": clip.whole_lines,
        "cr_lines": clip.cr_lines,
        "layout": _layout_json(clip.layout) if clip.layout else None,
        "in_strings": None if clip.in_strings is None else json.dumps(sorted(clip.in_strings)),
    }


def _clip(row: Row) -> Clip:
    return Clip(
        row["text"],
        whole_lines=bool(row["whole_lines"]),
        cr_lines=bool(row["cr_lines"]),
        layout=_layout(json.loads(row["layout"])) if row["layout"] else None,
        in_strings=frozenset(json.loads(row["in_strings"])) if row["in_strings"] else None,
    )


def _layout_json(layout: Layout) -> str:
    """The keys are spelled out: they are part of the format, whatever becomes of the classes."""
    return json.dumps(
        {
            "margin": layout.margin,
            "starts_with_value": layout.starts_with_value,
            "ends_with_value": layout.ends_with_value,
            "between_blocks": layout.spacing.between_blocks,
            "between_values": layout.spacing.between_values,
            "usual": layout.spacing.usual,
            "inline": layout.inline,
        }
    )


def _layout(stored: Mapping[str, Any]) -> Layout:
    spacing = Spacing(stored["between_blocks"], stored["between_values"], stored["usual"])
    values = stored["starts_with_value"], stored["ends_with_value"]
    return Layout(stored["margin"], *values, spacing, stored.get("inline", False))


def _operation(row: Row) -> Operation:
    return Operation(
        row["op"],
        Kind(row["kind"]),
        row["tool"],
        row["agent"],
        row["session"] if row["own"] else "",
        _paths(row["paths"]),
        row["summary"],
        in_doubt=bool(row["in_doubt"]),
        partial=bool(row["partial"]),
        way_back=row["way_back"],
        human=not row["own"],
        time=datetime.fromisoformat(row["time"]),
    )


def _json(paths: Iterable[Path]) -> str:
    return json.dumps([str(path) for path in paths], ensure_ascii=False)


def _paths(text: str) -> list[Path]:
    return [Path(path) for path in json.loads(text)]
