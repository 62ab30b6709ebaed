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
_BACKGROUND = ThreadPoolExecutor(max_workers=1, thread_name_prefix="syntax")


def verdict_of(file: str, language: Language, text: Text) -> Verdict:
    known = _VERDICTS.get((file, language, text))
    # A job that has not begun may be queued behind many others, so it is done here instead.
    if known and not (known.cancel() or known.exception()):
        return known.result()
    return remember(file, language, text, _judge(file, language, text))


def judge_later(file: str, language: Language, text: Text, before: Verdict) -> None:
    """`before` is the verdict on the text that was edited into this one."""
    if outdated := _LAST_JOBS.get(file):
        outdated.cancel()
    if before is Verdict.TOO_SLOW:
        # This stands until the job is done, or each edit would wait out the time limit.
        remember(file, language, text, before)
    job = _BACKGROUND.submit(lambda: remember(file, language, text, _judge(file, language, text)))
    _LAST_JOBS.put(file, job, 0)
    if before is not Verdict.TOO_SLOW:
        _VERDICTS.put((file, language, text), job, len(text))


def remember(file: str, language: Language, text: Text, verdict: Verdict) -> Verdict:
    """Keeps a verdict. A file that is sound again is also surveyed anew."""
    if verdict is Verdict.SOUND:
        SURVEYS.drop(file)
        FAILED_SURVEYS.drop(file)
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
        return Verdict.for_limit(reason.limit)
