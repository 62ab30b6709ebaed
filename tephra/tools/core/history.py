"""The tools that list and undo operations."""

from tephra.engine.call import Call
from tephra.engine.history import undo
from tephra.engine.history.operation import Operation
from tephra.errors import TephraError
from tephra.tools.arguments import Arguments, Name, Positive
from tephra.tools.tool import Effect, Reply, ToolSet
from tephra.tools.wording.listings import operation_json
from tephra.tools.wording.results import result

TOOLS = ToolSet()


class Undo(Arguments):
    op: Positive | None = None
    since: Positive | None = None
    dry_run: bool = False


class History(Arguments):
    limit: Positive = 20
    file: Name | None = None


@TOOLS.tool("undo", Undo, Effect.WRITES)
async def undo_operation(call: Call, given: Undo) -> Reply:
    """Revert your last edit, or any op of yours, keeping all later changes. Undo an undo's op
    to redo. since: that op and all yours after it."""
    if given.since is None:
        return result(await undo.undo(call, undo.choose(call, given.op)))
    if given.op is not None:
        raise TephraError("invalid_argument", "Send op or since, not both.")
    return result(await undo.undo_since(call, undo.choose(call, given.since)))


@TOOLS.tool("history", History, Effect.READS)
async def history(call: Call, given: History) -> Reply:
    """Recent operations by all agents, newest first."""
    roots = call.session.roots
    wanted = roots.resolve(given.file) if given.file else None

    def visible(operation: Operation) -> bool:
        matches = wanted is None or wanted in operation.all_paths
        return matches and all(path in roots for path in operation.paths)

    return {
        "operations": list(map(operation_json, call.engine.history.recent(given.limit, visible)))
    }
