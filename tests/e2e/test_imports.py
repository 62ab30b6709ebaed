"""`imports` through a real hub: the reply, buffers, undo, refusals and odd files."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import at, lines, refused
from tests.support.journal import Journal
from tests.support.reactions import after, refuse
from tests.support.saved_files import FRENCH
from tests.support.shop import CART, FILES, IMPORTER, MOVE, RENAME, TOTAL

MENDED_IMPORTER = IMPORTER.replace("cart", "sums")
SUMS = f"from .tax import RATE\n\n\n{TOTAL}"


def output(project, script="main.py"):
    return subprocess.check_output([sys.executable, "-B", project / script], text=True)


def end_of(file, **more):
    return {"file": file, "at": "end", **more}


async def test_one_call_mends_all_and_one_undo_restores_it(project, agent):
    before = project.fill(FILES)
    reply = await agent.call("move", **MOVE)

    assert reply["mended"] == {"count": 3, "files": ["shop/sums.py", "shop/cart.py", "main.py"]}
    assert (reply["left"], reply["notes"]) == ([], [])
    assert reply["summary"] == "Moved 2 lines from shop/cart.py:6-7 to shop/sums.py:4-5"
    assert [one["file"] for one in reply["files"]] == ["shop/cart.py", "shop/sums.py"]
    assert (project.text("shop/sums.py"), project.text("shop/cart.py")) == (SUMS, "SIZE = 3\n")
    assert output(project) == "6\n"

    moved = project.snapshot()
    undo = await agent.undo()
    assert project.snapshot() == before
    await agent.undo(undo["op"])
    assert project.snapshot() == moved


async def test_without_imports_only_text_moves_and_a_note_names_what_is_missing(project, agent):
    project.fill(FILES)
    reply = await agent.call("move", **MOVE | {"imports": False})

    assert (project.text("shop/sums.py"), project.text("main.py")) == (TOTAL, IMPORTER)
    [note] = reply["notes"]
    assert "RATE" in note and "imports" in note
    assert not reply.keys() & {"mended", "left"}

    reply = await agent.move("shop/cart.py", {"symbol": "SIZE"}, to=end_of("shop/tax.py"))
    assert reply["notes"] == []


@pytest.mark.parametrize("call", [MOVE, RENAME], ids=["definition", "file"])
async def test_a_dry_run_shows_the_importers_too(project, agent, call):
    before = project.fill(FILES)
    reply = await agent.call("move", **call, dry_run=True)
    assert "-from shop.cart import total\n" in reply["diff"]
    assert "-from .tax import RATE\n" in reply["diff"]
    assert project.snapshot() == before


async def test_the_reply_stays_short_however_many_files_it_reaches(project, agent):
    user = IMPORTER + 'NAME = "shop.cart.total"\n'
    before = project.fill(FILES | {f"user_{n:02}.py": user for n in range(60)})
    reply = await agent.call("move", **MOVE)

    assert (reply["mended"]["count"], len(reply["mended"]["files"])) == (63, 5)
    assert (len(reply["left"]), reply["left"][0]["file"], reply["left"][0]["line"]) == (
        20,
        "user_00.py",
        4,
    )
    assert "40 more" in reply["notes"][0]
    assert len(agent.last_reply) < 3_000

    await agent.undo()
    assert len(agent.last_reply) < 1_000
    assert project.snapshot() == before


async def test_line_numbers_from_before_an_importer_was_mended_are_guarded(project, agent):
    project.fill(FILES | {"main.py": "from shop.cart import SIZE, total\nprint(1)\nprint(2)\n"})
    await agent.read("main.py")
    await agent.call("move", **MOVE)
    await refused("conflict", agent.cut("main.py", lines(3, 3, "print(")))


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [("\r\n", "utf-8"), ("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\n", "cp1252"), ("\n", "utf-16")],
)
async def test_each_file_stays_as_it_was_saved(project, agent, ending, encoding):
    def saved(text):
        return f"{FRENCH}\n{text}".rstrip("\n").replace("\n", ending).encode(encoding)

    importer = "from shop.cart import SIZE, total\n\nprint(SIZE, total)\n"
    texts = FILES | {"main.py": importer, "shop/sums.py": "import os\n\nSEP = os.sep\n"}
    plain = {name: f"{FRENCH}\n{text}".rstrip("\n") for name, text in texts.items()}
    project.fill(plain)
    await agent.call("move", **MOVE)
    expected = {name: project.text(name).replace("\n", ending).encode(encoding) for name in texts}

    before = project.fill({name: saved(text) for name, text in texts.items()})
    assert (await agent.call("move", **MOVE))["mended"]["count"] == 3
    assert project.snapshot() == expected
    await agent.undo()
    assert project.snapshot() == before


async def test_an_import_that_is_only_typed_is_mended_in_its_buffer(project, agent, editor):
    before = project.fill(FILES | {"draft.py": "\n"})
    draft, new = await editor.open("draft.py"), await editor.open("new.py", text=IMPORTER)
    await draft.type(IMPORTER)

    reply = await agent.call("move", **MOVE)
    assert (draft.text, new.text) == (MENDED_IMPORTER + "\n", MENDED_IMPORTER)
    assert any(note.startswith("draft.py is unsaved") for note in reply["notes"])
    assert project.text("draft.py") == "\n"

    await agent.undo()
    assert (draft.text, new.text, project.snapshot()) == (IMPORTER + "\n", IMPORTER, before)


@pytest.mark.parametrize(
    ("source", "head", "code"),
    [
        ("a.py", "import os\n\n\n", "def f():\n    return os.sep\n"),
        ("a.ts", "import os from 'os';\n\n", "function f() {\n  return os.sep;\n}\n"),
        ("a.ts", "import os from 'os';\n\n", "// Why.\nfunction f() {\n  return os.sep;\n}\n"),
    ],
    ids=["Python", "exported", "exported below a comment"],
)
async def test_undo_carries_back_typing_in_moved_code(project, agent, editor, source, head, code):
    to, text = source.replace("a", "b"), f"{head}{code}\n\nf()\n"
    project.fill({source: text, to: "\n"})
    buffer = await editor.open(to)
    await agent.move(source, {"symbol": "f"}, to=end_of(to), imports=True)
    await buffer.type(" * 2", after="os.sep")
    await agent.undo()
    assert (project.text(source), buffer.text) == (text.replace("os.sep", "os.sep * 2"), "\n")


async def test_typing_in_an_importer_while_the_move_is_on_its_way(project, agent, editor):
    project.fill(FILES)
    main = await editor.open("main.py")
    editor.script(after(lambda: main.type("# typed\n")))
    await agent.call("move", **MOVE)
    assert main.text == "# typed\n" + MENDED_IMPORTER
    assert project.text("shop/sums.py") == SUMS


@pytest.mark.parametrize("call", [MOVE, RENAME], ids=["definition", "file"])
async def test_an_importer_that_cannot_be_written_fails_the_whole_call(
    project, agent, editor, call
):
    before = project.fill(FILES)
    os.chmod(project / "main.py", 0o444)
    error = await refused("permission_denied", agent.call("move", **call))
    assert "main.py" in error["message"]
    assert project.snapshot() == before

    os.chmod(project / "main.py", 0o644)
    await editor.open("main.py")
    editor.script(refuse)
    await refused("rejected", agent.call("move", **call))
    assert project.snapshot() == before


async def test_importers_that_cannot_be_parsed_or_read_are_left(project, new_agent):
    odd = {"broken.py": IMPORTER + "def (:\n", "huge.py": IMPORTER + "#" * 2_000}
    project.fill(FILES | odd | {".gitignore": "build/\n", "build/copy.py": IMPORTER})
    agent = await new_agent("--max-file-size", 1_000)
    reply = await agent.call("move", **MOVE)

    assert [one["file"] for one in reply["left"]] == ["broken.py", "huge.py"]
    assert {name: project.text(name) for name in odd} == odd
    assert project.text("build/copy.py") == IMPORTER


async def test_importers_in_every_root_follow(project, tmp_path, new_agent):
    project.fill(FILES)
    other = project.write("../other/use.py", IMPORTER).resolve()
    outside = project.write("../outside/use.py", IMPORTER)
    agent = await new_agent("--root", project.root, "--root", other.parent)
    await agent.call("move", **MOVE)
    assert (other.read_text(), outside.read_text()) == (MENDED_IMPORTER, IMPORTER)


@pytest.mark.parametrize("era", ["handshake", "discovery"])
async def test_a_long_search_reports_progress(project, new_agent, era):
    project.fill(FILES | {f"many/m{n}.py": "" for n in range(600)})
    agent, seen = await new_agent(era=era), []

    async def note(progress, total, message):
        seen.append(progress)

    reply = await agent.client.call_tool("move", MOVE, progress_callback=note)
    assert not reply.is_error
    assert seen and seen == sorted(set(seen))


async def test_a_name_that_means_something_else_there(project, agent):
    before = project.fill(FILES | {"shop/sums.py": "from math import e as RATE\n"})
    error = await refused("conflict", agent.call("move", **MOVE))
    assert all(part in error["message"] for part in ("RATE", "math", "tax", "shop/sums.py"))
    assert project.snapshot() == before


async def test_also_move_can_simply_be_appended(project, agent):
    project.write(
        "shapes.py", "class Base: ...\n\n\nclass Dot(Base): ...\n\n\nprint(Dot.__name__)\n"
    )
    project.write("main.py", "import shapes\n")
    options = {"to": end_of("dots.py"), "create": True, "imports": True}
    error = await refused("import_cycle", agent.move("shapes.py", {"symbol": "Dot"}, **options))
    assert (error["also_move"], set(error["chain"])) == (["Base"], {"shapes.py", "dots.py"})

    reply = await agent.move("shapes.py", {"symbol": "Dot"}, {"symbol": "Base"}, **options)
    assert "order" in reply["notes"][0]
    assert output(project) == "Dot\n"


async def test_one_move_gathers_from_several_files(project, agent):
    before = project.fill(
        {
            "a.py": "import math\n\n\ndef root(n):\n    return math.isqrt(n)\n\n\nA = root(4)\n",
            "b.py": "import json\n\nfrom a import root\n\n\n"
            "def show(n):\n    return json.dumps([root(n)])\n",
            "c.py": "def first():\n    return 1\n\n\ndef last():\n    return 2\n",
            "main.py": "from a import A, root\nfrom b import show\n\nprint(A, root(9), show(16))\n",
        }
    )
    ranges = [
        {"symbol": "root"},
        {"file": "c.py", "symbol": "first"},
        {"file": "b.py", "symbol": "show"},
    ]
    reply = await agent.move("a.py", *ranges, to=end_of("c.py"), imports=True)

    assert project.text("c.py") == (
        "import json\nimport math\n\n\ndef last():\n    return 2\n\n\n"
        "def root(n):\n    return math.isqrt(n)\n\n\ndef first():\n    return 1\n\n\n"
        "def show(n):\n    return json.dumps([root(n)])\n"
    )
    assert (project.text("b.py").strip(), reply["left"]) == ("", [])
    assert reply["summary"].startswith("Moved 6 lines from a.py:4-5, c.py:1-2, b.py:6-7 to c.py:")
    assert output(project) == "2 3 [4]\n"
    await agent.undo()
    assert project.snapshot() == before


async def test_gathered_code_that_names_another_source_s_module(project, agent):
    project.fill({"a.py": "def f():\n    return 1\n", "main.py": "from b import g\n\nprint(g())\n"})
    project.write("b.py", "import a\n\n\ndef g():\n    return a.f()\n")
    ranges = {"symbol": "f"}, {"file": "b.py", "symbol": "g"}
    reply = await agent.move("a.py", *ranges, to=end_of("c.py"), create=True, imports=True)
    assert (reply["left"], output(project)) == ([], "1\n")
    assert project.text("c.py") == "def f():\n    return 1\n\n\ndef g():\n    return f()\n"


async def test_ranges_of_any_tool_may_name_their_files(project, agent):
    project.fill({"a": "1\n2\n", "b": "3\n4\n"})
    ranges = [lines(1, 1, "3", file="b", slot="x"), lines(2, 2, "2", file="a", slot="y")]
    await agent.call("cut", ranges=ranges)
    assert project.snapshot() == {"a": b"1\n", "b": b"4\n"}
    assert [await agent.slot(name) for name in "xy"] == ["3\n", "2\n"]
    await refused("invalid_argument", agent.call("copy", ranges=[lines(1, 1, "1")]))


async def test_a_folder_moves_with_its_importers(project, agent):
    before = project.fill(FILES | {"shop/logo.png": b"\x89PNG\0"})
    reply = await agent.call("move", file="shop", to={"file": "store"}, imports=True)

    assert (reply["summary"], reply["mended"]["files"]) == ("Moved shop to store", ["main.py"])
    assert (project.text("store/cart.py"), output(project)) == (CART, "6\n")
    await agent.undo()
    assert project.snapshot() == before


async def test_a_file_moves_into_a_new_folder_and_back(project, agent):
    before = project.fill(FILES)
    await agent.call("move", **RENAME | {"to": {"file": "shop/new/deep/cart.py"}})
    assert output(project) == "6\n"
    await agent.undo()
    assert project.snapshot() == before
    assert not (project / "shop/new").exists()


async def test_a_file_moves_without_imports(project, agent):
    project.fill(FILES)
    await agent.call("move", **RENAME | {"imports": False})
    assert (project.text("shop/till/basket.py"), project.text("main.py")) == (CART, IMPORTER)


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("conflict", {"to": {"file": "shop/tax.py"}}),
        ("conflict", {"to": {"file": "shop/till"}}),
        ("not_found", {"file": "shop/none.py"}),
        ("outside_roots", {"to": {"file": "../cart.py"}}),
        ("invalid_argument", {"file": "shop", "to": {"file": "shop/inner"}}),
        ("invalid_argument", {"to": {"file": "shop/new/"}}),
        ("invalid_argument", {"to": end_of("shop/new.py")}),
        ("invalid_argument", {"to": {}}),
        ("invalid_argument", {"ranges": []}),
        ("invalid_argument", {"ranges": [{"symbol": "total"}]}),
        ("invalid_argument", {"rev": "abc"}),
        ("invalid_argument", {"file": "link.py"}),
    ],
    ids=json.dumps,
)
async def test_a_whole_file_move_that_is_refused(project, agent, code, change):
    (project / "link.py").symlink_to("main.py")
    before = project.fill(FILES)
    await refused(code, agent.call("move", **RENAME | change))
    assert project.snapshot() == before


async def test_a_slot_brings_the_imports_that_it_had(project, agent):
    project.fill(FILES | {"shop/one.py": "", "shop/two.py": "X = 1\n"})
    await agent.cut("shop/cart.py", {"symbol": "total"})
    before = project.fill({"shop/cart.py": "# rewritten\n"})
    targets = [end_of("shop/one.py"), end_of("shop/two.py"), end_of("shop/two.py", text="Y = 2\n")]
    reply = await agent.paste(None, *targets, imports=True)

    assert reply["mended"] == {"count": 2, "files": ["shop/one.py", "shop/two.py"]}
    assert project.text("shop/one.py") == SUMS
    assert project.text("shop/two.py").startswith("from .tax import RATE\n\nX = 1\n")
    await agent.undo()
    assert project.snapshot() == before


async def test_two_slots_bring_one_import_once(project, agent):
    project.write("a.py", "import os\n\nA = os.sep\nB = os.name\n")
    await agent.copy("a.py", {"symbol": "A", "slot": "a"}, {"symbol": "B", "slot": "b"})
    await agent.paste("b.py", at(1, slot="b"), at(1, slot="a"), create=True, imports=True)
    assert project.text("b.py") == "import os\n\nB = os.name\nA = os.sep\n"


@pytest.mark.parametrize("tool", ["copy", "cut"])
async def test_a_slot_from_a_journal_brings_its_imports(project, tmp_path, hub, new_agent, tool):
    project.fill(FILES)
    flags = Journal(tmp_path / "journal.db", hub).flags()
    agent = await new_agent(*flags)
    await agent.call(tool, file="shop/cart.py", ranges=[{"symbol": "total"}])
    await agent.close()

    agent = await new_agent(*flags)
    await agent.paste(None, end_of("shop/sums.py"), create=True, imports=True)
    assert project.text("shop/sums.py") == SUMS

    (project / "shop/cart.py").unlink()
    reply = await agent.paste(None, end_of("shop/other.py"), create=True, imports=True)
    assert "cart.py" in reply["left"][0]["why"]


OTHER_LANGUAGES = {
    "go": (
        'package a\n\nimport (\n\t"fmt"\n\t"net/http"\n)\n\n'
        "func Show() { fmt.Println(Size()) }\n\nfunc Size() int { return http.StatusOK }\n",
        'import "fmt"',
    ),
    "rs": (
        "use std::collections::{\n    HashMap,\n    HashSet,\n};\nuse std::io;\n\n"
        "fn Show() -> HashSet<u8> { Size() }\n\nfn Size() { io::stdin() }\n",
        "use std::collections::{ HashMap, HashSet, };",
    ),
    "java": (
        "import java.io.File;\nimport java.util.List;\n\n"
        "class Show { List<Size> all; }\n\nclass Size { File file; }\n",
        "import java.util.List;",
    ),
    "c": (
        "#include <stdio.h>\n\nint Size(void) { return 1; }\n\n"
        "void Show(void) { putchar(Size()); }\n",
        "#include <stdio.h>",
    ),
}


@pytest.mark.parametrize("suffix", OTHER_LANGUAGES)
async def test_in_other_languages_left_says_where_to_look(project, agent, suffix):
    source, needed = OTHER_LANGUAGES[suffix]
    old, new, user = (f"{name}.{suffix}" for name in ("old", "new", "user"))
    project.fill({old: source, user: "// uses old\n// Shown\n// Show\n", "notes.txt": "Show old\n"})
    reply = await agent.move(old, {"symbol": "Show"}, to=end_of(new), create=True, imports=True)

    assert reply["mended"] == {"count": 0, "files": []}
    assert project.text(new) in source
    assert reply["left"] == [
        {"file": new, "line": 1, "why": f"probably needs {needed}"},
        {"file": new, "line": 1, "why": f"uses Size of {old}"},
        {"file": user, "line": 3, "why": "mentions Show"},
    ]
    reply = await agent.call("move", file=old, to={"file": f"other.{suffix}"}, imports=True)
    assert reply["left"] == [{"file": user, "line": 1, "why": "mentions old"}]
