"""What a reply says of imports: those mended, those not, and why a move would break them."""

from tephra.engine.operations.imports import ImportReport
from tephra.engine.refusals import BreaksImports
from tephra.errors import TephraError
from tephra.imports import refusals
from tephra.tools.wording.listings import Json
from tephra.tools.wording.syntax_refusals import PARSER_LIMITS

_MAX_MENDED, _MAX_LEFT = 5, 20


def import_fields(report: ImportReport) -> Json:
    return {
        "mended": {"count": len(report.mended), "files": list(report.mended[:_MAX_MENDED])},
        "left": [one._asdict() for one in report.left[:_MAX_LEFT]],
    }


def import_notes(report: ImportReport) -> list[str]:
    if not (rest := report.left[_MAX_LEFT:]):
        return []
    return [f"left has {len(rest)} more entries, from {rest[0].file} on: search for the old name"]


def broken_imports(refusal: BreaksImports) -> TephraError:
    name_of = refusal.roots.name
    match refusal.reason:
        case refusals.ImportCycle(name, chain, also_move):
            files = [name_of(path) for path in chain]
            way_out = "Choose another destination, or move more of what the code uses."
            if also_move:
                way_out = "Add the symbols in also_move to ranges."
            return TephraError(
                "import_cycle",
                f"After this move, {name} would be read before it is defined, through the cycle "
                f"{' -> '.join(files)}. {way_out}",
                chain=files,
                **({"also_move": list(also_move)} if also_move else {}),
            )
        case refusals.NameConflict(name, path, arriving, present):
            return TephraError(
                "conflict",
                f"{name} would have two meanings in {name_of(path)}: {arriving} for the code that "
                f"moves, and {present} there. Rename one, or choose another destination.",
                file=name_of(path),
            )
        case refusals.Inseparable(name, also_move, declared_twice):
            partner = "its other declaration" if declared_twice else "code that assigns to it"
            way_out = (
                "Add the symbols in also_move to ranges" if also_move else "Move them together"
            )
            return TephraError(
                "conflict",
                f"{name} cannot be parted from {partner}. {way_out}.",
                **({"also_move": list(also_move)} if also_move else {}),
            )
        case refusals.OutOfOrder(name):
            message = f"{name} would be read before it is defined. List its range earlier."
            return TephraError("invalid_argument", message)
        case refusals.TooHardToParse(path, limit):
            return _unmendable(name_of(path), PARSER_LIMITS[limit])
        case refusals.Unmendable(path, why):
            return _unmendable(name_of(path), why)
    raise TypeError(refusal.reason)


def _unmendable(file: str, why: str) -> TephraError:
    message = f"Imports cannot be mended: {file} {why}. Without imports, the text moves as it is."
    return TephraError("invalid_argument", message, file=file)
