"""Calls that one agent sends without waiting take effect in the order sent."""

import asyncio
import json
import os
import socket
from http.client import HTTPResponse
from subprocess import PIPE, Popen

import pytest

from tests.support import TEPHRA, refused
from tests.support.file_tools import block
from tests.support.hub import PATIENCE
from tests.support.raw import INITIALIZE, line
from tests.support.reactions import Hold
from tests.support.ways_in import HttpServer

pytestmark = pytest.mark.xdist_group("parallel calls")

OPENING = {"jsonrpc": "2.0", "id": "first", "method": "initialize", "params": INITIALIZE}
# A call on this file is slow enough for any later one to overtake it.
PADDING = "padding\n" * 50_000


def take(tool, file, text, **more):
    return tool, {"file": file, "ranges": [{"find": text, **more}]}


def at_end(file, text=None, **more):
    return {"file": file, "at": "end", "text": text, **more}


def append(*target, **more):
    return "paste", {"targets": [at_end(*target, **more)], "create": True}


def rename(old, new, **more):
    return "move", {"file": old, "to": {"file": new}, **more}


def request(number, call):
    params = {"name": call[0], "arguments": call[1]}
    return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}


def over_stdio(hub, project, calls, *flags, cwd=None):
    messages = [OPENING, *(request(*one) for one in enumerate(calls))]
    command, replies = [TEPHRA, "mcp", "--tools", "all", *flags], {}
    with Popen(command, env=hub.env, cwd=cwd or project.root, stdin=PIPE, stdout=PIPE) as relay:
        relay.stdin.write(b"".join(map(line, messages)))
        relay.stdin.flush()
        while len(replies) < len(messages):
            reply = json.loads(relay.stdout.readline())
            replies[reply["id"]] = reply["result"]
    return [replies[number] for number in range(len(calls))]


def over_http(hub, project, calls):
    """Each call has a connection. They begin in order, but their bodies end in reverse."""

    def begin(message, session=""):
        body = line(message)
        head = (
            f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n"
            "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
            f"{session}Content-Length: {len(body)}\r\n\r\n"
        )
        link = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        link.sendall(head.encode() + body[:-1])
        return link

    def finish(links):
        for link in reversed(links):
            link.sendall(b"\n")
        for link in links:
            with link, HTTPResponse(link) as response:
                response.begin()
                yield response.headers, json.loads(response.read())["result"]

    with HttpServer(hub, project.root, "--tools", "all") as server:
        [(headers, _)] = finish([begin(OPENING)])
        session = f"Mcp-Session-Id: {headers['Mcp-Session-Id']}\r\n"
        links = [begin(request(*one), session) for one in enumerate(calls)]
        return [result for _, result in finish(links)]


@pytest.mark.parametrize("send", [over_stdio, over_http])
def test_each_call_finds_what_the_earlier_ones_left(send, hub, project):
    project.fill({"slow": f"{PADDING}one\ntwo\n", "quick": "three\n", "linked": "", "d/a": "a\n"})
    project.fill({"m.py": "def f():\n    pass\n", "user.py": "import m\n"})
    os.link(project / "linked", project / "link")
    calls = [
        # A slot: a fill after a fill, a paste after those, and a fill after the paste.
        take("cut", "slow", "one\n", slot="s"),
        take("copy", "quick", "three\n", slot="s"),
        append("slow", slot="s"),
        take("copy", "d/a", "a\n", slot="s"),
        append("b", slot="s"),
        # A file: an edit behind one that waits for a slot, then a copy and a read of it.
        take("cut", "slow", "two\n"),
        append("c"),
        append("./c", "four\n"),
        take("copy", "c", "two\nfour\n", slot="t"),
        ("peek", {"slot": "t"}),
        ("read", {"file": "c"}),
        # An undo takes back the edit sent before it, not one that ends later or is sent later.
        append("slow", "kept\n"),
        append("new", "undone\n"),
        ("undo", {}),
        append("quick", "kept\n"),
        # A folder and what it holds, and two names of one file.
        ("edit_blocks", {"edits": [block("slow", "three", "3"), block("d/a", "a", "A")]}),
        rename("d", "e"),
        append("e/a", "moved\n"),
        ("paste", {"targets": [at_end("slow", "1\n"), at_end("linked", "1\n")]}),
        append("link", "2\n"),
        # A file that a call changes without naming it.
        rename("m.py", "n.py", imports=True),
        ("edit_block", block("user.py", "import n", "import n as m")),
        # The other clipboard tools.
        ("copy_lines", {"file_path": "slow", "start_line": 1, "end_line": 1}),
        ("paste_lines", {"targets": [{"file_path": "b", "target_line": 1}]}),
        ("undo_last_paste", {}),
        ("show_clipboard", {}),
        ("history", {"limit": 1}),
    ]
    results = send(hub, project, calls)

    assert [one for one in results if one.get("isError")] == []
    said = {name: one["content"][0]["text"] for (name, _), one in zip(calls, results, strict=True)}
    assert json.loads(said["peek"])["text"] == "two\nfour\n"
    assert "2\tfour" in said["read"]
    assert json.loads(said["show_clipboard"])["content"] == "padding\n"
    assert json.loads(said["history"])["operations"][0]["tool"] == "undo_last_paste"
    files = {name: data.decode().removeprefix(PADDING) for name, data in project.snapshot().items()}
    assert files == {
        "slow": "3\nkept\n1\n",
        "quick": "three\nkept\n",
        "b": "a\n",
        "c": "two\nfour\n",
        "e/a": "A\nmoved\n",
        "linked": "1\n2\n",
        "link": "1\n2\n",
        "n.py": "def f():\n    pass\n",
        "user.py": "import n as m\n",
    }


async def test_more_calls_than_run_at_once_keep_their_order(project, agent):
    numbers = [f"{number}\n" for number in range(100)]
    await asyncio.gather(*(agent.call("paste", **append("a", text)[1]) for text in numbers))
    assert project.text("a") == "".join(numbers)


async def test_a_refused_call_lets_the_next_one_go(project, agent):
    project.write("a", "")
    missing = refused("not_found", agent.cut("a/b", {"find": "x"}))
    await asyncio.gather(missing, agent.call("paste", **append("a", "x")[1]))
    assert project.text("a") == "x"


async def test_a_cancelled_cut_that_still_lands_feeds_the_next_paste(project, agent, editor):
    project.fill({"a": "one\n", "b": "", "c": ""})
    await editor.open("a")
    editor.script(hold := Hold())
    cutting = asyncio.create_task(agent.cut("a", {"find": "one\n"}))
    await hold.arrived.wait()
    cutting.cancel()
    await asyncio.wait([cutting])
    pasting = asyncio.create_task(agent.paste("b", {"at": "end"}))
    await asyncio.sleep(0)
    await agent.read("c")
    await hold.release()
    await pasting
    assert project.text("b") == "one\n"


async def test_names_are_compared_as_a_rename_leaves_them(project, agent, editor):
    project.fill({"held": "one\n", "target": ""})
    (project / "link").symlink_to("target")
    await editor.open("held")
    editor.script(hold := Hold())
    calls = [
        rename("link", "moved"),
        take("cut", "held", "one\n"),
        append("moved"),
        append("target", "two\n"),
        append("unrelated", "three\n"),
    ]
    sent = [asyncio.create_task(agent.call(tool, **arguments)) for tool, arguments in calls]
    await asyncio.gather(sent[-1], hold.arrived.wait())
    await hold.release()
    await asyncio.gather(*sent)
    assert project.text("target") == "one\ntwo\n"


def test_a_link_in_a_moved_folder_is_known_by_its_target(hub, project):
    project.fill({"slow": PADDING, "target": "", "d/a": ""})
    (project / "d/link").symlink_to("../target")
    calls = [
        ("paste", {"targets": [at_end("slow", "x\n"), at_end("d/a", "x\n")]}),
        rename("d", "e"),
        append("e/link", "one\n"),
        append("target", "two\n"),
    ]
    over_stdio(hub, project, calls)
    assert project.text("target") == "one\ntwo\n"


@pytest.mark.parametrize("name", ["alias/link", "outer"])
def test_a_link_on_the_way_stays_until_an_earlier_edit_has_used_it(hub, project, name):
    project.fill({"slow": PADDING, "target": "", "d/a": ""})
    for link, target in {"d/link": "../target", "alias": "d", "outer": "d/link"}.items():
        (project / link).symlink_to(target)
    edit = "paste", {"targets": [at_end("slow", "x\n"), at_end(name, "one\n")], "create": True}
    over_stdio(hub, project, [*[append("slow", "x\n")] * 3, edit, rename("d", "e")])
    assert (project.text("target"), os.path.lexists(project / "d/link")) == ("one\n", False)


def test_calls_wait_for_the_first_root_and_keep_their_order(hub, project):
    numbers = [f"{number}\n" for number in range(10)]
    calls = [("set_root_path", {"root_path": str(project.root)})]
    calls += [append(str(project / "a"), text) for text in numbers]
    over_stdio(hub, project, calls, "--allow-root", project.root, cwd="/")
    assert project.text("a") == "".join(numbers)


async def test_a_read_passes_the_edits_behind_one_that_awaits_review(project, agent, new_editor):
    project.write("a", "old\n")
    editor, answer = await new_editor(settings={"review": True}), asyncio.Event()

    async def accept(message):
        await answer.wait()
        return "Accept"

    editor.reviewer = accept
    edits = asyncio.gather(*(agent.call("paste", **append("a", text)[1]) for text in "12"))
    assert (await asyncio.create_task(agent.read("a"))).lines[1] == "old"
    answer.set()
    await edits
    assert project.text("a").split() == ["old", "1", "2"]
