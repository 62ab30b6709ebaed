"""The `edit_block` and `edit_blocks` tools, which search and replace."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tephra.engine.call import Call
from tephra.engine.operations.replace import Block, NothingReplaced, Policy, Verdict, replace
from tephra.engine.parallel_calls import Claims
from tephra.engine.session import Session
from tephra.errors import Refusal
from tephra.text.addressing.substitution import Substitution
from tephra.text.preview import counted
from tephra.tools.arguments import Arguments, Items, Name, Positive
from tephra.tools.files.common import ANY_CASE, Encoding, Time, expanded, receipt
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording.listings import Json
from tephra.tools.wording.refusals import explain

TOOLS = ToolSet()


class Edit(Arguments):
    file_path: Name
    old_string: Annotated[str, Field(min_length=1)]
    new_string: str
    expected_replacements: Positive = 1
    expected_mtime: Time | None = None
    ignore_whitespace: bool = False
    normalize_escapes: bool = False
    encoding: Encoding = None

    def block(self, call: Call, encoding: str | None = None) -> Block:
        substitution = Substitution(
            self.old_string,
            self.new_string,
            self.expected_replacements,
            self.ignore_whitespace,
            self.normalize_escapes,
        )
        file = expanded(call.session, self.file_path)
        return Block(file, substitution, self.encoding or encoding, self.expected_mtime)


class EditBlock(Edit):
    dry_run: bool = False

    def claims(self, session: Session) -> Claims:
        return Claims(writes=[expanded(session, self.file_path)])


class EditBlocks(Arguments):
    edits: Items[Edit]
    error_policy: Annotated[Policy, ANY_CASE] = "fail-fast"
    encoding: Encoding = None
    dry_run: bool = False

    def claims(self, session: Session) -> Claims:
        return Claims(writes=[expanded(session, one.file_path) for one in self.edits])


@TOOLS.tool("edit_block", EditBlock, Effect.WRITES)
async def edit_block(call: Call, given: EditBlock) -> Reply:
    """Replace old_string, which must occur expected_replacements (1) times, with new_string."""
    (verdict,), done = await _replace(call, [given.block(call)], "fail-fast", batch=False)
    if isinstance(verdict, Refusal):
        raise verdict
    return _entry(given.file_path, verdict) | (done or {})


@TOOLS.tool("edit_blocks", EditBlocks, Effect.WRITES)
async def edit_blocks(call: Call, given: EditBlocks) -> Reply:
    """Make several edit_block edits in order, in any files; rollback makes it all or nothing."""
    blocks = [edit.block(call, given.encoding) for edit in given.edits]
    verdicts, done = await _replace(call, blocks, given.error_policy, batch=True)
    failed = [i for i, verdict in enumerate(verdicts) if isinstance(verdict, Refusal)]
    made = len(verdicts) - len(failed) if done is not None else 0
    message = f"Made {made:,} of {counted(len(blocks), 'edit')}"
    if failed:
        message += f"; the first to fail was edits[{failed[0]}]"
    if untried := len(blocks) - len(verdicts):
        message += f", and the {untried} after it went untried"
    return {
        "status": "success" if not failed else "partial" if made else "error",
        "message": message,
        "total_edits": len(blocks),
        "successful_edits": made,
        "failed_edits": len(failed),
        "results": [
            _entry(edit.file_path, verdict, made=done is not None)
            for edit, verdict in zip(given.edits, verdicts, strict=False)
        ],
        **(done or {}),
    }


async def _replace(
    call: Call, blocks: Sequence[Block], policy: Policy, *, batch: bool
) -> tuple[Sequence[Verdict], Json | None]:
    """A verdict for each block that was tried, and the edit's receipt if there was an edit."""
    try:
        outcome = await replace(call, blocks, policy, batch=batch)
    except NothingReplaced as refusal:
        return refusal.verdicts, None
    message = {"message": outcome.summary} if call.dry_run else {}
    return outcome.facts.verdicts, message | receipt(outcome)


def _entry(file: str, verdict: Verdict, *, made: bool = True) -> Json:
    unchanged = {"file_path": file, "replacements": 0, "locations": []}
    if isinstance(verdict, Refusal):
        error = explain(verdict)
        return {"status": "error", "message": error.message, **unchanged, **error.to_json()}
    if not made:
        return {"status": "rolled_back", "message": "Not made: a later edit failed", **unchanged}
    return {
        "status": "success",
        "message": f"Made {counted(len(verdict), 'replacement')}",
        "file_path": file,
        "replacements": len(verdict),
        "locations": [one._asdict() for one in verdict],
    }
