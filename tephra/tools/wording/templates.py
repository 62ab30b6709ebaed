"""Builds an error's message from a template and the refusal's own fields."""

from collections.abc import Mapping

from tephra.errors import Code, Refusal, TephraError

Templates = Mapping[type[Refusal], tuple[Code, str]]


def filled_in(templates: Templates, refusal: Refusal, **more: object) -> TephraError:
    """A field called `file` goes into the error too."""
    code, template = templates[type(refusal)]
    fields = vars(refusal) | more
    details = {"file": fields["file"]} if "file" in fields else {}
    return TephraError(code, template.format_map(fields), **details)
