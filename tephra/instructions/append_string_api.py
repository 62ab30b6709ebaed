"""`append-string` from Python, with no hub.

The guide is `create-prd.md` in `folder`, else in `instructions/` in the working directory, else
the one that ships with Tephra.
"""

from pathlib import Path
from typing import Any

from tephra.errors import TephraError
from tephra.tools.instructions import append_string_result as _append_string
from tephra.tools.instructions import prd_guide as _guide
from tephra.tools.wording.file_refusals import file_error
from tephra.workspace import disk
from tephra.workspace.encoded_content import Content
from tephra.workspace.refusals import FileRefusal
from tephra.workspace.roots import Roots
from tephra.workspace.snapshot import FileRef


def append_string(text: object, *, folder: str | Path | None = None) -> dict[str, Any]:
    """The tool's result, or its error object. It writes nothing, and raises nothing."""
    try:
        return _append_string.result(_append_string.checked(text), _read(folder)[1])
    except TephraError as error:
        return _append_string.failure(text, error)


def get_tool_info() -> dict[str, Any]:
    return {
        "name": _append_string.NAME,
        "description": _append_string.DESCRIPTION,
        "maxStringLength": _append_string.MAX_LENGTH,
        "supportedFormats": ["text", "markdown"],
        "inputValidation": True,
        "fileIntegration": _guide.FILE_NAME,
    }


def get_integration_status(*, folder: str | Path | None = None) -> dict[str, Any]:
    """Whether the guide can be read just now."""
    try:
        ref, _ = _read(folder)
    except TephraError as error:
        status, message = "error", error.message
    else:
        where = "Tephra's own" if ref.path == _guide.BUILT_IN else ref.name
        status, message = "ready", f"The guide is {where}."
    return {
        "toolName": _append_string.NAME,
        "fileIntegration": _guide.FILE_NAME,
        "status": status,
        "message": message,
    }


def _read(folder: str | Path | None) -> tuple[FileRef, _guide.Guide]:
    try:
        with disk.reported("The working directory"):
            ref = _guide.locate(Path(folder) if folder else None, Roots([Path.cwd()]))
        file = disk.read(ref.path, ref.name, ref.size_limit)
        text = Content.decoded(ref.name, file.data, ref.encoding, None).text if file else ""
    except FileRefusal as refusal:
        raise file_error(refusal) from None
    return ref, _guide.Guide.of(ref, str(text), file)
