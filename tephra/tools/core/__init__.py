"""The `core` tools. Each handler's docstring is written for the model that calls it."""

from tephra.tools.core import clipboard, history, reading
from tephra.tools.tool import ToolSet

_INSTRUCTIONS = """\
Tephra edits, moves and copies text with no retyping and no need to read first, exact to the \
byte. Use it for every edit: it costs the fewest tokens, and it sees and edits the unsaved text in \
the user's editor, which other tools miss.

Name code by symbol. That works in most languages, in Markdown (headings), CSS (selectors) and \
JSON, YAML and TOML (key paths). read takes symbols, find, or outline:true for a file or folder.
move {"file":"a.py","ranges":[{"symbol":"tokenize"}],\
"to":{"file":"lexer.py","at":"end"},"imports":true}
Always send imports:true when code changes file. In Python, JS and TS it mends all imports in the \
project; fix what the reply lists in left. With no ranges, move renames a file or folder.

Or quote text, which must occur once unless all:true. find_end names a long block by its two ends.
paste {"file":"a.py","targets":[{"symbol":"Parser.peek","text":"def peek(self): ...",\
"indent":"auto"},{"find":"tok_id","all":true,"text":"kind"},\
{"find":"if DEBUG:","find_end":"dump(tree)","whole_lines":true,"text":""},\
{"after_text":"import os","text":"import re\\n"}]}

Line numbers work too. Move lines 10-21 of a.py to just above line 4 of b.py:
move {"file":"a.py","ranges":[{"start_line":10,"end_line":21,"whole_lines":true,\
"expect":"def parse(","expect_end":"return tree"}],\
"to":{"file":"b.py","line":4,"expect":"def main("}}
Lines and characters count from 1. expect is the first few characters there (a newline on an \
empty line), and expect_end a range's last few. Pass the rev from read to keep using its line \
numbers over later edits.

All addresses in a call refer to the text before it, so batch freely. A refused call changes \
nothing and says what to send instead. In a reply, shifts says where old lines went: add the delta \
of the last entry with from_line <= the line. saved:false means that the disk lacks the edit, so \
ask the user to save before you run tests."""

TOOLS = ToolSet(_INSTRUCTIONS, reading.TOOLS.tools | clipboard.TOOLS.tools | history.TOOLS.tools)
