"""How real editors, with no Tephra plugin, differ from one another."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Profile:
    name: str
    """`clientInfo.name`."""
    capabilities: str
    """The name of the capabilities that pytest-lsp recorded from the real editor."""
    first_version: int
    """The version of a buffer just opened. Nobody checks an edit addressed to version 0."""
    version_step: int
    answer_when_stale: bool
    """What it answers on skipping an edit that was made for another version."""
    empty_file: str
    """The text that it reports for a file of no bytes."""
    adds_blank_line_at_end: bool
    """Whether text inserted after the final newline gains a line ending of its own."""
    without_document_changes: bool = False
    """Whether it knows only the `changes` of an edit, which have no version."""

    def __str__(self):
        return self.capabilities


VS_CODE = Profile(
    name="Visual Studio Code",
    capabilities="visual-studio-code",
    first_version=1,
    version_step=1,
    answer_when_stale=False,
    empty_file="",
    adds_blank_line_at_end=False,
)

NEOVIM = Profile(
    name="Neovim",
    capabilities="neovim",
    first_version=0,
    version_step=3,
    answer_when_stale=True,
    empty_file="\n",
    adds_blank_line_at_end=True,
)

PLAIN = replace(VS_CODE, name="Plain", without_document_changes=True)
