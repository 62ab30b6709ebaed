"""Remembers which texts have a syntax error, so that an edit of one need not wait for the parser.

Such an edit can get no note. Parsing past an error is slow, so whether the edit mended the file is
worked out after the reply.
"""

from concurrent.futures import Future, ThreadPoolExecutor

from tephra.syntax.error_locations import Verdict, verdict_on
from tephra.syntax.languages import Language
from tephra.syntax.partial_parse import FAILED_SURVEYS, SURVEYS
from tephra.syntax.trees import MAX_SOURCE_BYTES, Recent, Unparsable, tree_of
from tephra.syntax.workers import isolated
from tephra.text.text import Text

_VERDICTS = Recent[Future[Verdict]](64)
_LAST_JOBS = Recent[Future[Verdict]](64)
# By file: whether its last parse ran out of time.
_WAS_TOO_SLOW = Recent[bool](64)
_BACKGROUND = ThreadPoolExecutor(max_workers=1, thread_name_prefix="syntax")


def is_broken(file: str, language: Language, text: Text) -> bool:
    if _WAS_TOO_SLOW.get(file):
        # Otherwise each edit would wait out the time limit.
        return True
    known = _VERDICTS.get((file, language, text))
    # A job that has not begun may be queued behind many others, so it is done here instead.
    if known and not (known.cancel() or known.exception()):
        verdict = known.result()
    else:
        verdict = remember(file, language, text, _judge(file, language, text))
    return verdict in (Verdict.BROKEN, Verdict.TOO_SLOW)


def judge_later(file: str, language: Language, text: Text) -> None:
    if outdated := _LAST_JOBS.get(file):
        outdated.cancel()
    job = _BACKGROUND.submit(lambda: remember(file, language, text, _judge(file, language, text)))
    _LAST_JOBS.put(file, job, 0)
    _VERDICTS.put((file, language, text), job, len(text))


def remember(file: str, language: Language, text: Text, verdict: Verdict) -> Verdict:
    """Keeps a verdict. A file that is sound again is also surveyed anew."""
    if verdict is Verdict.SOUND:
        SURVEYS.drop(file)
        FAILED_SURVEYS.drop(file)
    _WAS_TOO_SLOW.put(file, verdict is Verdict.TOO_SLOW, 0)
    (known := Future[Verdict]()).set_result(verdict)
    _VERDICTS.put((file, language, text), known, len(text))
    return verdict


@isolated
def _judge(file: str, language: Language, text: Text) -> Verdict:
    if text.width() > MAX_SOURCE_BYTES:
        return Verdict.BROKEN
    try:
        return verdict_on(tree_of(file, language, text))
    except Unparsable as reason:
        return Verdict.beyond(reason.limit)
