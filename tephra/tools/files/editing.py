"""Search and replace."""

from typing import Annotated

from pydantic import Field

from tephra.engine import replacing
from tephra.engine.call import Call
from tephra.engine.plan import Result
from tephra.engine.replacing import Block, Policy, Verdict
from tephra.errors import TephraError
from tephra.text.addressing.substitution import Substitution
from tephra.text.preview import counted
from tephra.tools.arguments import Arguments, Items, Name, Positive
from tephra.tools.files.common import ANY_CASE, Encoding, Time, expanded, receipt
from tephra.tools.tool import Effect, Reply, ToolSet

TOOLS = ToolSet()


class EditBlock(Arguments):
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
        file = expanded(call, self.file_path)
        return Block(file, substitution, self.encoding or encoding, self.expected_mtime)


class EditBlocks(Arguments):
    edits: Items[EditBlock]
    error_policy: Annotated[Policy, ANY_CASE] = "fail-fast"
    encoding: Encoding = None


@TOOLS.tool("edit_block", EditBlock, Effect.WRITES)
async def edit_block(call: Call, given: EditBlock) -> Reply:
    """Replace old_string, which must occur expected_replacements (1) times, with new_string."""
    (verdict,), result = await replacing.replace(
        call, [given.block(call)], "fail-fast", batch=False
    )
    if isinstance(verdict, TephraError):
        raise verdict
    return _entry(given.file_path, verdict) | receipt(result or {})


@TOOLS.tool("edit_blocks", EditBlocks, Effect.WRITES)
async def edit_blocks(call: Call, given: EditBlocks) -> Reply:
    """Make several edit_block edits in order, in any files; rollback makes it all or nothing."""
    blocks = [edit.block(call, given.encoding) for edit in given.edits]
    verdicts, result = await replacing.replace(call, blocks, given.error_policy)
    failed = [i for i, verdict in enumerate(verdicts) if isinstance(verdict, TephraError)]
    made = len(verdicts) - len(failed) if result else 0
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
            _entry(edit.file_path, verdict, made=result is not None)
            for edit, verdict in zip(given.edits, verdicts, strict=False)
        ],
        **receipt(result or {}),
    }


def _entry(file: str, verdict: Verdict, *, made: bool = True) -> Result:
    unchanged = {"file_path": file, "replacements": 0, "locations": []}
    if isinstance(verdict, TephraError):
        return {"status": "error", "message": verdict.message, **unchanged, **verdict.to_json()}
    if not made:
        return {"status": "rolled_back", "message": "Not made: a later edit failed", **unchanged}
    return {
        "status": "success",
        "message": f"Made {counted(len(verdict), 'replacement')}",
        "file_path": file,
        "replacements": len(verdict),
        "locations": verdict,
    }
