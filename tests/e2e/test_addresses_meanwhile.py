"""Addresses without line numbers, while the human types: before a write, in a review, after a rev.

Each round pairs a random call with a random keystroke. The oracle knows only offsets: the call
either lands where it was aimed or is a conflict, and only a keystroke in its text causes one.
"""

import random
import re
from typing import NamedTuple

import pytest

from tests.support import Refusal
from tests.support.reactions import after

ROUNDS, NEW = 110, "    new_line()\n"
SOURCE = "\n\n".join(
    f"# About f{n}.\ndef f{n}():\n    a{n}(word)\n    b{n}(word, word)\n    c{n}(own)\n"
    for n in range(4)
)


class Edit(NamedTuple):
    start: int
    end: int
    new: str = ""


def found(pattern):
    return [match.span() for match in re.finditer(pattern, SOURCE, re.MULTILINE)]


def calls(n, other):
    """Each has its tool, arguments and edits, and any further text that it depends on."""
    [block] = found(rf"^.*a{n}\(.*\n.*\n")
    [line] = found(rf"^.*b{n}\(.*\n")
    [quoted] = found(rf"b{n}\(word")
    [whole], [bare] = found(rf"# About f{n}(.*\n){{5}}"), found(rf"def f{n}(.*\n){{4}}")
    [landing] = found(rf"a{other}\(word\)")
    words, definition = found("word"), "def g():\n    pass\n"
    inside = [span for span in words if whole[0] < span[0] < whole[1]]
    ends = {"find": f"a{n}(", "find_end": f"b{n}(", "whole_lines": True}

    def paste(target, text, spans, *guarded):
        edits = [Edit(*span, text) for span in spans]
        return "paste", {"targets": [target | {"text": text}]}, edits, guarded

    return [
        paste({"find": f"b{n}(word"}, "X(y", [quoted]),
        paste({"find": "own", "within": f"f{n}"}, "X", [found("own")[n]]),
        paste({"find": "word", "all": True}, "X", words),
        paste({"find": "word", "all": True, "within": f"f{n}"}, "X", inside),
        paste(ends, NEW, [block]),
        paste({"before_text": f"b{n}(word"}, NEW, [(line[0], line[0])], quoted),
        paste({"after_text": f"b{n}(word"}, NEW, [(line[1], line[1])], quoted),
        paste({"symbol": f"f{n}"}, definition, [bare]),
        paste({"symbol": f"f{n}"}, f"# New.\n{definition}", [whole]),
        ("cut", {"ranges": [ends]}, [Edit(*block)], ()),
        (
            "move",
            {"ranges": [ends], "to": {"after_text": f"a{other}(word)"}},
            [Edit(*block), Edit(landing[1] + 1, landing[1] + 1, SOURCE[slice(*block)])],
            [landing],
        ),
    ]


def keystrokes(chance):
    """Letters in a name or a comment, a deleted line, or a new line that may repeat any other."""
    letter = chance.choice(found(r"(?<=w)ord|(?<=o)wn|(?<=\d)\(|bout"))[0]
    lines = found(r"^    .*\n")
    (start, end), repeated = chance.choice(lines), SOURCE[slice(*chance.choice(lines))]
    return [Edit(letter, letter, "k"), Edit(start, end), Edit(end, end, repeated)]


def applied(edits):
    text = SOURCE
    for start, end, new in sorted(edits, key=lambda edit: edit[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


async def arrange(way, editor, agent, name, action):
    """Has the human act after the agent made its addresses. Gives the call's extra arguments."""

    async def act_and_accept(message):
        await action()
        return "Accept"

    if way == "typing":
        editor.script(after(action))
    elif way == "review":
        editor.reviewer = act_and_accept
    else:
        rev = (await agent.read(name)).rev
        await action()
        return {"rev": rev}
    return {}


@pytest.mark.parametrize("way", ["typing", "review", "rev"])
async def test_a_call_lands_where_it_was_aimed_or_not_at_all(way, project, agent, editor):
    await editor.configure(review=way == "review")
    chance, outcomes = random.Random(14), set()
    for turn in range(ROUNDS):
        choices = calls(*chance.sample(range(4), 2))
        tool, arguments, edits, guarded = choices[kind := turn % len(choices)]
        spans = [*(edit[:2] for edit in edits), *guarded]
        # Most keystrokes are far from the call, so prefer the others.
        nearby = (one for _ in range(3) for one in keystrokes(chance))
        typed = min(nearby, key=lambda one: min(abs(one.start - span[0]) for span in spans))
        typed = typed if chance.random() < 0.6 else chance.choice(keystrokes(chance))
        project.write(name := f"a{turn}.py", SOURCE)
        buffer = await editor.open(name)

        async def act(buffer=buffer, typed=typed):
            buffer.splice(*typed)
            await editor.sync()

        more = await arrange(way, editor, agent, name, act)
        inside = any(typed.start < end and start < typed.end for start, end in spans)
        borders = any(typed.start <= end and start <= typed.end for start, end in spans)
        try:
            await agent.call(tool, file=name, **arguments, **more)
        except Refusal as refusal:
            assert refusal.error["code"] == "conflict"
            assert borders, (arguments, typed)
            assert buffer.text == applied([typed])
            outcomes.add((kind, "conflict"))
        else:
            assert not inside, (arguments, typed)
            assert buffer.text in (applied([typed, *edits]), applied([*edits, typed]))
            outcomes.add((kind, "landed"))
    assert len(outcomes) == 2 * len(choices)


async def test_all_tells_of_occurrences_that_came_later(project, agent, editor):
    project.write("a", "old\nold\n")
    buffer = await editor.open("a")
    editor.script(after(lambda: buffer.type("old ")))
    reply = await agent.paste("a", {"find": "old", "all": True, "text": "new"})
    assert buffer.text == "old new\nnew\n"
    assert "a has since gained 1 occurrence, which all left alone" in reply["notes"]
