"""Tephra's rules, between markers in a client's instruction file, such as `CLAUDE.md`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tephra.cli.setup.target import CannotSetUp, Outcome, Request
from tephra.cli.setup.text_file import TextFile

_BEGIN, _END = "<!-- tephra:begin -->", "<!-- tephra:end -->"
RULES = """\
## Editing with Tephra
- Never retype code to move, copy or reorder it. Use Tephra's `move`, or `copy` and `paste`.
- Name definitions by `symbol`, and other text by `find`; neither needs line numbers.
- Edit with `paste`. `read` only what you need: `symbols`, `find`, or `outline: true`.
- Send `imports: true` when code goes to another file, then fix only what the reply lists in `left`.
- To move or rename a file or folder, use `move` with no `ranges`, and `imports: true`.
- Put all the ranges or targets of one step in one call.
- If a file has unsaved changes in my editor, use only Tephra's `read` and `paste` on it. Other
  tools see the old text on disk, so ask me to save before running tests.
- A refused call changed nothing, and its error says what to send. `undo` takes back a mistake."""
_BLOCK = f"{_BEGIN}\n{RULES}\n{_END}"


@dataclass(frozen=True)
class Rules:
    # The client reads only the first of these that exists, so a new file could hide the user's.
    files: Sequence[str]
    # The one to make if there is none.
    new_file: str

    def path(self) -> Path:
        existing = (name for name in self.files if (Path.cwd() / name).exists())
        return Path.cwd() / next(existing, self.new_file)

    def is_set_up(self) -> bool:
        return _block_in(TextFile(self.path())) is not None

    def sample(self, request: Request) -> str:
        return _BLOCK

    def install(self, request: Request) -> Outcome:
        file = TextFile(self.path())
        if block := _block_in(file):
            file.text = file.text[: block.start()] + _BLOCK + file.text[block.end() :]
        elif file.text.endswith("\n"):
            file.text += f"\n{_BLOCK}\n"
        else:
            file.text += f"\n\n{_BLOCK}" if file.text else f"{_BLOCK}\n"
        return Outcome(file.save(), "Rules for the model, between tephra markers")

    def remove(self) -> Outcome:
        file = TextFile(self.path())
        if block := _block_in(file):
            above, below = file.text[: block.start()], file.text[block.end() :]
            file.text = re.sub(r"\n?\n\Z", "", above) + below if above else below.lstrip("\n")
        return Outcome(file.save(), "the rules")


def _block_in(file: TextFile) -> re.Match[str] | None:
    """Markers count only at the start of a line, so that prose can mention them."""
    markers = re.findall(f"(?m)^(?:{_BEGIN}|{_END})", file.text)
    if markers not in ([], [_BEGIN, _END]):
        raise CannotSetUp(f"it must have one {_BEGIN} and then one {_END}, or neither.")
    return re.search(f"(?ms)^{_BEGIN}.*^{_END}", file.text)
