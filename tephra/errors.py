"""The errors with which a call is refused."""

from typing import Any, Literal

Code = Literal[
    "invalid_argument",
    "expect_mismatch",
    "out_of_range",
    "overlap",
    "empty_slot",
    "not_found",
    "outside_roots",
    "permission_denied",
    "not_text",
    "too_large",
    "encoding",
    "conflict",
    "import_cycle",
    "stale_rev",
    "nothing_to_undo",
    "rejected",
    "editor_busy",
    "io_error",
    "outcome_unknown",
]


class Refusal(Exception):
    """A call cannot go ahead. A subclass holds the facts, and `tools.wording` words them."""


class TephraError(Refusal):
    """A refusal in words, whose message says the way out.

    Only `outcome_unknown` may follow a change to any file or slot.
    """

    def __init__(self, code: Code, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.details = details

    def to_json(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": self.message, **self.details}}
