"""Lenses and code actions: the commands, offered where any LSP editor will show them."""

from __future__ import annotations

from lsprotocol import types

from tephra.lsp.display import Display
from tephra.lsp.editor import LspEditor
from tephra.lsp.marks import Marking
from tephra.lsp.mirror import Mirror
from tephra.text.change import Span
from tephra.tools.wording.human_warnings import OFFERS


def lenses(
    editor: LspEditor, display: Display, params: types.CodeLensParams
) -> list[types.CodeLens]:
    if (mirror := editor.mirrors.get(params.text_document.uri)) is None:
        return []
    found = []
    for marking in display.markings(mirror):
        first, _ = _lines(display, mirror, marking.in_display_order()[0][1])
        start = types.Position(first, 0)
        found.append(types.CodeLens(types.Range(start, start), _undo(marking, "{} · Undo")))
    return found


def actions(
    editor: LspEditor, display: Display, params: types.CodeActionParams
) -> list[types.Command]:
    """Offer only the actions that apply here and now, so the light bulb is not always on."""
    mirror, selection = editor.mirrors.get(params.text_document.uri), params.range
    if mirror is None or params.context.only:
        return []
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    markings = display.markings(mirror)
    offered = [
        _undo(marking, "Tephra: undo “{}”")
        for marking in reversed(markings)
        if any(
            first <= selection.end.line and selection.start.line <= last
            for first, last in (_lines(display, mirror, span) for _, span in marking.spans)
        )
    ]
    for warning in display.warnings.standing():
        if mirror.path in warning.paths:
            _, settle, dismiss = OFFERS[warning.kind]
            for title, command in ((settle, "tephra.restore"), (dismiss, "tephra.dismiss")):
                title = f"Tephra: {title.lower()} (#{warning.op})"
                offered.append(types.Command(title, command, arguments=[warning.op]))
    if asked and selection.start != selection.end:
        arguments = [mirror.uri, selection]
        offered.append(
            types.Command("Tephra: share as @selection", "tephra.share", arguments=arguments)
        )
    if asked and markings:
        offered.append(types.Command("Tephra: clear the marks", "tephra.clear"))
    if asked and editor.paused:
        offered.append(types.Command("Tephra: resume agent edits", "tephra.resume"))
    elif asked and not editor.has_plugin:
        offered.append(types.Command("Tephra: pause agent edits", "tephra.pause"))
    return offered


def _undo(marking: Marking, title: str) -> types.Command:
    # VS Code draws `$(name)` in a title as an icon.
    label = marking.label.replace("$(", "$ (")
    return types.Command(title.format(label), "tephra.undo", arguments=[marking.operation.id])


def _lines(display: Display, mirror: Mirror, span: Span) -> tuple[int, int]:
    covered = display.range(mirror, Span(span.start, max(span.start, span.end - 1)))
    return covered["start"]["line"], covered["end"]["line"]
