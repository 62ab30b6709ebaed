"""Who is connected, as `tephra status` asks it of the hub."""

from typing import Any

from tephra.engine.engine import Engine


def status(engine: Engine) -> dict[str, Any]:
    buffers = engine.workspace.all_buffers()
    agents = [
        {
            "name": session.name,
            "roots": [str(root) for root in session.roots.folders],
            "tools": list(session.options.tools),
            "read_only": session.options.read_only,
        }
        for session in engine.sessions
    ]
    editors = [
        {
            "name": editor.name,
            "folders": [str(folder) for folder in editor.folders],
            "buffers": sum(buffer.editor is editor for buffer in buffers),
            "unsaved": sum(buffer.editor is editor and buffer.unsaved for buffer in buffers),
            "paused": editor.paused,
            "plugin": editor.has_plugin,
        }
        for editor in engine.workspace.editors
    ]
    return {"agents": agents, "editors": editors}
