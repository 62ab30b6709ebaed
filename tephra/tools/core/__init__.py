"""The `core` tools. Each handler's docstring is written for the model that calls it."""

from tephra.tools.core import clipboard, history, reading
from tephra.tools.tool import ToolSet

_INSTRUCTIONS = """\
Tephra edits, moves and copies text with no retyping and no need to read first, exact to the \
byte. Use it for every edit: it costs the fewest tokens, and it sees and edits the unsaved text in \
the user's editor, which other tools miss.

Name code by symbol where you can: it needs no read first, and brings its comments, decorators \
and blank lines along. Move a function to the end of lexer.py:
move {"file":"a.py","ranges":[{"symbol":"tokenize"}],\
"to":{"file":"lexer.py","at":"end"},"imports":true}
Always send imports:true when code changes file. In Python, JS and TS it mends all imports in the \
project; fix what the reply lists in left. With no ranges, move renames a file or folder.
Symbols work in most code, Markdown (headings), CSS (selectors) and JSON, YAML, TOML (key paths). \
read with outline:true lists them.

Otherwise use lines. Move lines 10-21 of a.py to just above line 4 of b.py:
move {"file":"a.py","ranges":[{"start_line":10,"end_line":21,"whole_lines":true,\
"expect":"def parse(","expect_end":"return tree"}],\
"to":{"file":"b.py","line":4,"expect":"def main("}}

Lines and characters count from 1, and ranges include both ends. Each such range or target needs \
expect, the first few characters at that position; add expect_end, the range's last few, to a \
long range. All coordinates in a call refer to the text before it, so batch freely. Pass the rev \
from read to keep using that read's line numbers over later calls and other people's edits. \
A refused call changes nothing and says what to send instead.

In a reply, shifts says where old lines went: add the delta of the last entry with from_line <= \
the line. saved:false means that the disk lacks the edit, so ask the user to save before you run \
tests."""

TOOLS = ToolSet(_INSTRUCTIONS, reading.TOOLS.tools | clipboard.TOOLS.tools | history.TOOLS.tools)
