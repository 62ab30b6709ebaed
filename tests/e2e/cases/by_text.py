"""One of each address that needs no line number. `unit/test_by_text.py` has their corners."""

from tests.e2e.cases import COLOURS
from tests.support.cases import Case, cut, move, paste

BY_TEXT = [
    Case("a block is named by its two ends", COLOURS,
         [move("a", {"find": "een", "find_end": "ue", "whole_lines": True},
               to={"after_text": "cyan"})],
         {"a": "red\ncyan\ngreen\nblue\nblack\n"}),
    Case("all replaces every occurrence", {"a": "🌋x x\r\nx\r\n"},
         [paste("a", {"find": "x", "all": True, "text": "yy"})], {"a": "🌋yy yy\r\nyy\r\n"},
         reply={"count": 3}),
    Case("a symbol is replaced below its decorator", {"a.py": "@cache\ndef f():\n    pass\n"},
         [paste("a.py", {"symbol": "f", "text": "def g(): ..."})],
         {"a.py": "@cache\ndef g(): ...\n"}),
    Case("text that occurs twice lists both", COLOURS,
         [cut("a", {"find": "bl"})], error="invalid_argument",
         reply={"candidates": [{"start_line": 3, "text": "blue"}, {"start_line": 5}]}),
]  # fmt: skip
