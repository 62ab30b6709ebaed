"""The errors of symbols, indentation and the parser."""

from tephra.errors import Code, TephraError
from tephra.syntax import refusals
from tephra.syntax.languages import LANGUAGES
from tephra.syntax.trees import MAX_SOURCE_BYTES
from tephra.text.preview import line_label, shortened

_USE_LINES = "Use line numbers instead: read shows them."
_INDENT = 'Send indent: "auto".'
PARSER_LIMITS: dict[refusals.ParserLimit, str] = {
    "time": "takes too long to parse",
    "depth": "is nested too deeply to parse",
    "size": f"has over {MAX_SOURCE_BYTES:,} bytes",
}
_FAILURES: dict[str, tuple[Code, str]] = {
    "crashed": ("io_error", "The parser crashed."),
    "hung": ("too_large", "The parser did not finish."),
    "not_started": ("io_error", "The parser could not start ({})."),
}
_DOUBTS = {
    "error": "has a syntax error at line {}",
    "heredoc": "has a heredoc that the grammar cannot follow",
    "twin": "is defined in one statement with {}",
    "shared_line": "shares a line with other code",
    "indented_below": "is followed by lines that are indented as if they were part of it",
    "crooked_brace": "ends at a brace that does not line up with it",
    "error_above": "has a syntax error on the line above",
    "lost_decorator": "is below a decorator that a syntax error further up has swallowed",
}


def syntax_error(refusal: refusals.SyntaxRefusal) -> TephraError:
    match refusal:
        case refusals.UnclearName():
            return _unclear(refusal)
        case refusals.ParserFailed(how, reason):
            code, problem = _FAILURES[how]
            way_out = "Use line numbers or find, without symbols, indent or imports."
            return TephraError(code, f"{problem.format(reason)} Nothing was changed. {way_out}")
        case refusals.BeyondParser(None, limit):
            way_out = "Send less at once, or leave out indent."
            return TephraError("too_large", f"The text to indent {PARSER_LIMITS[limit]}. {way_out}")
        case refusals.BeyondParser(_, "size"):
            problem = f"Symbols work in files of up to {MAX_SOURCE_BYTES:,} bytes."
            return TephraError("too_large", f"{problem} {_USE_LINES}")
        case refusals.BeyondParser(name, limit):
            return TephraError("too_large", f"{name} {PARSER_LIMITS[limit]}. {_USE_LINES}")
    return TephraError("invalid_argument", _mistake(refusal))


def _mistake(refusal: refusals.SyntaxRefusal) -> str:
    match refusal:
        case refusals.NoLanguage(name):
            known = ", ".join(language.name for language in LANGUAGES)
            return (
                f"{name} is not in a language that has symbols ({known}). "
                "Use line ranges instead: start_line and end_line, or line for a target."
            )
        case refusals.ExtentInDoubt(name, line, symbol, doubt):
            why = _DOUBTS[doubt.why].format(doubt.detail)
            return f"{name}:{line}: {symbol} {why}, so its extent is in doubt. {_USE_LINES}"
        case refusals.IndentInsideLine(name, line):
            way_out = "send char 1 or, with find, whole_lines."
            return f"{name}:{line}: indent is for whole lines, so {way_out}"
        case refusals.JoinsScalar(name):
            return f"{name}: the text would become part of the block scalar above it. {_INDENT}"
        case refusals.ReparentsKey(name, line, key, by_indentation):
            beside = "Put a table before or after another table, or at the end."
            way_out = _INDENT if by_indentation else beside
            return f"{name}:{line}: the text would give {key} another parent. {way_out}"
    raise TypeError(refusal)


def _unclear(refusal: refusals.UnclearName) -> TephraError:
    name, symbol, found = refusal.name, refusal.symbol, refusal.candidates
    code: Code = "invalid_argument"
    match refusal:
        case refusals.NoSuchSymbol(line=line, error_line=error_line):
            code, problem = "not_found", f"{name} has no symbol {shortened(symbol)!r}"
            problem += f" that starts at line {line}." if line else "."
            if error_line:
                problem += f" A syntax error at line {error_line} may hide it."
            if not found:
                return TephraError(code, f"{problem} {_USE_LINES}", candidates=[])
            problem += " The nearest"
        case refusals.MayBeHidden():
            problem = f"{name} has a syntax error that may hide another {symbol!r}."
            problem += " If you mean it, send"
        case _:
            problem = f"{name} has {refusal.count} symbols named {shortened(symbol)!r}. Send one of"
    names = ", ".join(f"{one.name} ({line_label(one.first_line, one.last_line)})" for one in found)
    more = "; read with outline: true lists the rest" * (refusal.count > refusals.MAX_CANDIDATES)
    candidates = [
        {"symbol": one.name, "start_line": one.first_line, "end_line": one.last_line}
        for one in found
    ]
    return TephraError(code, f"{problem}: {names}{more}.", candidates=candidates)
