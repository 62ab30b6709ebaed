"""The code that the demo moves, in the pieces that its result is checked against."""

APP_TOP = """\
import re

from units import clamp


"""

APP_TOP_MENDED = """\
from units import clamp, format_duration, parse_duration


"""

PARSE_DURATION = '''\
def parse_duration(text: str) -> float:
    """Seconds in a duration such as "1h30m", "2.5s" or "250µs"."""
    scales = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}
    rest, seconds = text.strip().lower(), 0.0
    if not rest:
        raise ValueError("a duration cannot be empty")
    while rest:
        # "ms" must be tried before "m", or "5ms" would mean five minutes.
        found = re.match(r"(\\d+(?:\\.\\d+)?)\\s*(ms|µs|h|m|s)\\s*", rest)
        if found is None:
            raise ValueError(f"cannot read {rest!r} in {text!r}")
        seconds += float(found[1]) * scales[found[2]]
        rest = rest[found.end() :]
    return seconds


'''

FORMAT_DURATION = '''\
def format_duration(seconds: float) -> str:
    """The reverse of `parse_duration`, to the nearest second."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "m"), (seconds, "s")]
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"


'''

APP_BOTTOM = """\
print(format_duration(clamp(parse_duration("90m 5s"), 1, 86400)))
"""
APP_OUTPUT = "1h30m5s\n"

UNITS_TOP = '''\
"""Small conversions."""

import math
'''

# The first function needs this import, so moving the function brings it along.
BROUGHT_IMPORT = "import re\n"

UNITS_BOTTOM = """\


def clamp(value: float, low: float, high: float) -> float:
    return low if math.isnan(value) else max(low, min(value, high))
"""

# The demo types both of the comments below on this line, just under the docstring.
TYPING_LINE = 2
FIRST_TYPING = "# All times are in seconds.\n"
SECOND_TYPING = "# TODO: days and weeks\n"
