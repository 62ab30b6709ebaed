"""Converting files between encodings."""

import os

from tests.support import refused
from tests.support.file_tools import convert, edit


def statuses(results):
    return [one["status"] for one in results]


async def test_a_conversion_keeps_endings_mode_and_earlier_undo(project, agent, trash):
    path = project.write("a", "café\r\none\n".encode("latin-1"))
    path.chmod(0o750)
    edited = await edit(agent, "a", "one", "é", encoding="latin-1")

    [result] = await convert(agent, ["a"], "latin-1", "utf-8")

    assert (result["path"], result["status"]) == ("a", "success")
    assert (project.text("a"), path.stat().st_mode & 0o777) == ("café\r\né\n", 0o750)
    assert (await agent.read("a")).lines[1] == "café"
    await agent.undo(edited["op"])
    await convert(agent, ["a"], "utf-8", "utf-16")
    assert project.bytes("a") == "\ufeffcafé\r\none\n".encode("utf-16-le")
    await convert(agent, ["a"], "utf-16", "utf-8")
    assert (project.text("a"), trash.snapshot()) == ("café\r\none\n", {})


async def test_a_file_named_twice_is_converted_once(project, agent):
    os.link(project.write("a", b"\xe9"), project / "hard")
    project.write("b", b"\xe9")
    await convert(agent, ["a", "hard", "b", "./b"], "latin-1", "utf-8")
    assert set(project.snapshot().values()) == {"é".encode()}


async def test_each_mismatch_policy(project, agent, trash):
    project.write("bad", b"a\xffb")
    project.write("good", "火")

    async def attempt(**more):
        return statuses(await convert(agent, ["bad", "good"], "utf-8", "gbk", **more))

    assert await attempt(mismatch_policy="fail-fast") == ["error"]
    assert project.text("good") == "火"
    assert await attempt(error_handling="replace") == ["mismatch", "success"]
    assert await attempt(mismatch_policy="force") == ["error", "error"]
    assert project.snapshot() == {"bad": b"a\xffb", "good": "火".encode("gbk")}
    await convert(agent, ["bad"], "utf-8", "gbk", mismatch_policy="force", error_handling="ignore")
    assert project.bytes("bad") == b"ab"
    assert list(trash.snapshot().values()) == [b"a\xffb"]


async def test_a_lossy_conversion_leaves_the_original_in_the_trash(project, agent, trash):
    project.write("a", "one\n火\n")
    [result] = await convert(agent, ["a"], "utf-8", "ascii")
    assert (result["status"], "a:2" in result["detail"]) == ("error", True)
    [result] = await convert(agent, ["a"], "utf-8", "ascii", error_handling="replace")
    assert "trash" in result["detail"]
    assert project.snapshot() == {"a": b"one\n?\n"}
    assert list(trash.snapshot().values()) == ["one\n火\n".encode()]


async def test_files_that_cannot_be_converted_are_left_alone(project, agent, editor):
    os.link(project.write("unsaved", "x"), project / "hard")
    project.write("binary", b"\0\1")
    project.write("locked", "x").chmod(0o444)
    project.write(".git/a", "x")
    await (await editor.open("unsaved")).type("typed")
    before = project.snapshot()
    codes = {
        "unsaved": "conflict",
        "hard": "conflict",
        "binary": "not_text",
        "locked": "permission_denied",
        ".git/a": "permission_denied",
        "missing": "not_found",
        "../a": "outside_roots",
    }
    results = await convert(agent, list(codes), "utf-8", "utf-16")
    assert {one["path"]: one["code"] for one in results} == codes
    await refused("invalid_argument", convert(agent, ["hard"], "utf-8", "zlib"))
    assert project.snapshot() == before
    await refused("invalid_argument", convert(agent, ["hard"], "utf-8", "idna"))


async def test_converting_what_looks_like_utf8_from_another_encoding_warns(project, agent):
    project.write("a", "café".encode("cp1252"))
    [first] = await convert(agent, ["a"], "cp1252", "utf-8")
    [second] = await convert(agent, ["a"], "cp1252", "utf-8")
    assert "notes" not in first
    assert "Convert a from utf-8 to cp1252" in second["notes"][0]
    await convert(agent, ["a"], "utf-8", "cp1252")
    assert project.text("a") == "café"
