"""What an agent is told: enough to carry on, in few characters."""

import json
import re

import pytest

from tests.support import ERAS, at, lines, refused, shifted

CORE_TOOLS = {"read", "copy", "cut", "paste", "move", "peek", "undo", "history"}


def numbered(count):
    return "".join(f"value_{n} = compute({n}, 'some argument')\n" for n in range(1, count + 1))


def objects_in(schema):
    """Every schema within a schema, itself included."""
    yield schema
    for child in schema.get("properties", {}).values():
        yield from objects_in(child)
    if "items" in schema:
        yield from objects_in(schema["items"])


@pytest.mark.parametrize("era", ERAS)
async def test_the_tool_list_is_small_and_plain(era, new_agent):
    agent = await new_agent(era=era)
    assert (agent.client.protocol_version >= "2026") == (era == "discovery")
    listing = await agent.client.list_tools()
    assert {tool.name for tool in listing.tools} == CORE_TOOLS
    assert len(listing.model_dump_json(by_alias=True, exclude_none=True)) < 8000
    for tool in listing.tools:
        # Agent clients cut longer descriptions, and choke on these parts of JSON Schema.
        assert 0 < len(tool.description.encode()) <= 2048
        assert len(json.dumps(tool.input_schema).encode()) <= 5000
        for schema in objects_in(tool.input_schema):
            assert not {"$ref", "$defs", "anyOf", "oneOf", "allOf"} & schema.keys()
            assert isinstance(schema["type"], str)
            assert ("items" in schema) == (schema["type"] == "array")


@pytest.mark.parametrize("era", ERAS)
async def test_the_instructions_fit_and_teach_the_end_anchor(era, new_agent):
    instructions = (await new_agent(era=era)).client.instructions
    assert len(instructions.encode()) <= 2048
    assert "expect_end" in instructions
    # Codex shows no more than this until the model has searched for the tools.
    opening = instructions[:250]
    assert all(part in opening for part in ("moves", "retyping", "unsaved", "\n\n"))


async def test_tools_say_whether_they_write(agent):
    hints = {tool.name: tool.annotations for tool in (await agent.client.list_tools()).tools}
    read_only = {name for name, hint in hints.items() if hint.read_only_hint}
    assert read_only == {"read", "copy", "peek", "history"}
    assert all(hints[name].destructive_hint for name in CORE_TOOLS - read_only)


async def test_tools_say_that_they_stay_on_this_machine(new_agent):
    listing = await (await new_agent("--tools", "all")).client.list_tools()
    assert {tool.annotations.open_world_hint for tool in listing.tools} == {False}


@pytest.mark.parametrize("destination", ["on disk", "unsaved"])
async def test_moving_200_lines_gets_a_reply_under_600_characters(
    destination, project, agent, editor
):
    project.write("a.py", numbered(250))
    project.write("b.py", "import os\n")
    if destination == "unsaved":
        await editor.open("b.py")
    result = await agent.move("a.py", lines(21, 220, "value_21"), to=at(2, "os", file="b.py"))
    assert "value_21 " in agent.last_reply
    assert "value_220 " in agent.last_reply
    assert "value_100" not in agent.last_reply
    assert agent.last_reply == json.dumps(result, separators=(",", ":"), ensure_ascii=False)
    assert len(agent.last_reply) < 600


async def test_a_move_reports_both_files(project, agent):
    project.write("a.py", numbered(100))
    project.write("b.py", numbered(29))
    result = await agent.move("a.py", lines(31, 40, "value_31"), to=at(6, "value_6", file="b.py"))
    assert result["summary"] == "Moved 10 lines from a.py:31-40 to b.py:6-15"
    reports = {report.pop("file"): report for report in result["files"]}
    assert reports == {
        "a.py": {
            "rev": (await agent.read("a.py")).rev,
            "line_count": 91,
            "via": "disk",
            "saved": True,
            "shifts": [{"from_line": 41, "delta": -10}],
        },
        "b.py": {
            "rev": (await agent.read("b.py")).rev,
            "line_count": 40,
            "via": "disk",
            "saved": True,
            "shifts": [{"from_line": 6, "delta": 10}],
            "inserted": [{"start_line": 6, "end_line": 15}],
        },
    }


async def test_shifts_find_every_untouched_line(project, agent):
    project.write("a", numbered(12))
    result = await agent.paste(
        "a",
        at(9, "value_9", end_line=11, whole_lines=True, text="one for three\n"),
        at(2, "value_2", text="two\nmore\n"),
        at(5, "_5", char=6, text="\n"),
    )
    untouched = [1, 2, 3, 4, 6, 7, 8, 12]
    now = (await agent.read("a")).lines
    found = [now[line].split()[0] for line in shifted(result["files"][0], untouched)]
    assert found == [f"value_{line}" for line in untouched]


async def test_a_reply_does_not_grow_with_a_long_line(project, agent):
    project.write("a", "x" * 100_000 + "\nend\n")
    await agent.copy("a", lines(1, 1, "x"))
    assert len(agent.last_reply) < 600
    await agent.move("a", lines(1, 1, "x"), to=at(3, "end"))
    assert len(agent.last_reply) < 600
    await refused("expect_mismatch", agent.cut("a", lines(2, 2, "y")))
    assert len(agent.last_reply) < 1500


async def test_copy_and_peek_describe_a_slot_alike(project, agent):
    project.write("a", "première\nmiddle\nlast\n")
    [slot] = (await agent.copy("a", lines(1, 3, "pre", slot="s")))["slots"]
    assert await agent.slots() == {"s": slot}
    assert (slot["lines"], slot["bytes"]) == (3, 22)
    assert re.fullmatch("première.*last.*", slot["preview"], re.DOTALL)
    assert "middle" not in slot["preview"]
    assert await agent.call("peek", slot="s", max_chars=4) == {
        "slot": "s",
        "lines": 3,
        "bytes": 22,
        "text": "prem",
        "truncated": True,
    }


async def test_a_long_removal_is_kept_in_a_slot(project, agent):
    project.write("a", numbered(200))
    result = await agent.paste("a", at(1, "value_1", end_line=200, whole_lines=True, text="x"))
    [removed] = result["removed"]
    assert removed["truncated"]
    assert len(removed["text"]) <= 4000
    assert await agent.slot(removed["slot"]) == numbered(200)


@pytest.mark.parametrize(
    ("before", "target", "noted"),
    [
        ("x\n", at(1, "x", text="exact\n"), False),
        ("x\r\n", at(1, "x", text="converted\n"), True),
        ("x\n", at(1, "x", whole_lines=True, text="terminated"), True),
        ("x", at(2, "x", text="separated"), True),
    ],
)
async def test_any_change_to_pasted_text_is_noted(before, target, noted, project, agent):
    project.write("a", before)
    assert bool((await agent.paste("a", target)).get("notes")) == noted


async def test_a_dry_run_shows_a_diff_and_leaves_no_trace(project, agent):
    project.write("a", "one\ntwo\n")
    project.write("b", "bee\n")
    result = await agent.move("a", lines(1, 1, "one"), to=at(1, "bee", file="b"), dry_run=True)
    assert "+++ b/a\n@@ -1,2 +1 @@\n-one\n two\n" in result["diff"]
    assert "+++ b/b\n@@ -1 +1,2 @@\n+one\n bee\n" in result["diff"]
    assert await agent.history() == []


async def test_read_numbers_the_lines_asked_for(project, agent):
    project.write("a.py", "one\r\n\ttwo\r\nthree\r\nfour\r\n")
    reading = await agent.read("a.py", start_line=2, end_line=3)
    header = f"a.py rev={reading.rev} line_count=5 via=disk"
    assert reading.raw.split("\n")[:3] == [header, "2\t\ttwo", "3\tthree"]
    assert list(reading.lines) == [2, 3]
    await refused("out_of_range", agent.read("a.py", start_line=9))


@pytest.mark.parametrize("text", [numbered(1500), "🌋" * 50_000 + "\nend\n"], ids=["long", "wide"])
async def test_read_says_how_to_continue(text, project, agent):
    project.write("a", text)
    seen, resume = {}, {}
    for _ in range(10):
        reading = await agent.read("a", **resume)
        assert len(reading.raw) < 20_500
        for number, part in reading.lines.items():
            seen[number] = seen.get(number, "") + part
        hint = re.findall(r"(start_line|start_char)\W+(\d+)", reading.raw)
        if not (resume := {name: int(value) for name, value in hint}):
            break
    assert "\n".join(seen.values()).rstrip("\n") == text.rstrip("\n")


async def test_refusals_lead_to_a_call_that_deletes_scattered_lines(agent, project):
    project.write("a.txt", "one\ntwo\n\nthree\n")
    ranges = [
        {"start_line": line, "end_line": line, "whole_lines": True, "expect": expect}
        for line, expect in [(1, "one"), (3, "\n")]
    ]
    error = await refused("invalid_argument", agent.call("cut", file="a.txt", ranges=ranges))
    assert 'paste text ""' in error["message"]

    def delete(on_empty_line):
        targets = [
            {"line": line, "whole_lines": True, "expect": expect, "text": ""}
            for line, expect in [(1, "one"), (3, on_empty_line)]
        ]
        return agent.call("paste", file="a.txt", targets=targets)

    error = await refused("invalid_argument", delete(""))
    assert r'"\n" on an empty line' in error["message"]
    await delete("\n")
    assert project.text("a.txt") == "two\nthree\n"
