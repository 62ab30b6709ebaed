"""Notes for an agent that may lack the `core` tools, to which the engine's own would send it."""

from tephra.engine.plan import Result
from tephra.engine.results import unsaved_note


def unsaved_warning(file: str) -> str:
    return f"{file} is unsaved in the editor: only Tephra's tools see its present text"


def notes_without_core(result: Result) -> list[str]:
    names = [file["file"] for file in result.get("files", ())]
    reworded = {unsaved_note(name): unsaved_warning(name) for name in names}
    return [reworded.get(note, note) for note in result.get("notes", ())]
