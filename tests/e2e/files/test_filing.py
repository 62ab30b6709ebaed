"""Copying, moving and deleting files and folders."""

import asyncio
import os

from tests.support import Project, refused, until
from tests.support.file_tools import convert, delete, delete_folder, edit, folder, transfer, write

BINARY = bytes(range(256))


async def test_a_binary_file_is_copied_moved_and_trashed(project, agent, trash):
    project.write("a", BINARY).chmod(0o700)
    await transfer(agent, "copy", "a", "d/b")
    assert (project / "d/b").stat().st_mode & 0o777 == 0o700
    await transfer(agent, "move", "d/b", "e/f/c", expected_mtime=(project / "d/b").stat().st_mtime)
    await transfer(agent, "move", "e", "g")
    await delete(agent, "a")
    assert project.snapshot() == {"g/f/c": BINARY}
    assert trash.snapshot() == {"a": BINARY}
    assert [one["summary"] for one in await agent.history()] == [
        "Moved a to the trash",
        "Moved e to g",
        "Moved d/b to e/f/c",
        "Copied a to d/b",
    ]


async def test_a_folder_is_made_and_trashed(project, agent, trash):
    await folder(agent, "create", "d/e")
    assert "op" not in await folder(agent, "create", "d/e")
    assert (project / "d/e").stat().st_mode == project.root.stat().st_mode
    await delete_folder(agent, "d/e", allow_nonempty=False)
    project.write("d/a", "x")
    error = await refused("invalid_argument", folder(agent, "delete", "d", allow_nonempty=True))
    assert "delete:d" in error["message"]
    await refused("invalid_argument", delete_folder(agent, "d", confirm_token="delete:e"))
    await refused("invalid_argument", delete_folder(agent, "d", allow_nonempty=None))
    await delete_folder(agent, "d", confirm_token=f"delete:{project / 'd'}")
    assert list(project.root.iterdir()) == []
    assert trash.snapshot() == {"d/a": b"x"}


async def test_each_session_has_its_own_trash_and_no_trash_means_no_deletion(
    project, new_agent, home, trash
):
    project.write("a", "x")
    broken = await new_agent(env={"XDG_DATA_HOME": str(home.write("file", ""))})
    await refused("io_error", delete(broken, "a"))
    assert project.text("a") == "x"
    await delete(await new_agent(env={"XDG_DATA_HOME": ""}), "a")
    assert Project(home / ".local/share/Trash/files").snapshot() == {"a": b"x"}


async def test_a_link_is_moved_and_deleted_as_a_link(project, agent, tmp_path, trash):
    outside = Project(tmp_path / "outside")
    outside.write("kept", "x")
    project.write("target", "y")
    links = {"near": project / "target", "far": outside.root, "dangling": "nowhere"}
    for name, target in links.items():
        (project / name).symlink_to(target)
        await transfer(agent, "move", name, f"{name}2")
        assert os.readlink(project / f"{name}2") == str(target)
    await refused("outside_roots", delete(agent, "far2/kept"))
    await refused("outside_roots", transfer(agent, "move", "target", "far2/new"))
    await refused("conflict", transfer(agent, "copy", "target", "dangling2"))
    await delete(agent, "near2")
    await delete_folder(agent, "far2/")
    assert "nowhere" in (await delete(agent, "dangling2"))["message"]
    assert (os.listdir(project.root), outside.snapshot()) == (["target"], {"kept": b"x"})
    assert (trash / "near2").is_symlink()


async def test_refusals_change_nothing(project, new_agent, tmp_path, trash):
    for name in ("a", "b", "d/a", "repo/.git/HEAD", "outer/root/a", ".git/HEAD"):
        project.write(name, "x")
    project.write("locked", "x").chmod(0o444)
    (tmp_path / "outside").write_text("x")
    agent = await new_agent("--root", project.root, "--root", project / "outer/root")
    before = sorted(project.root.rglob("*"))
    for code, call in [
        *(
            (code, transfer(agent, action, source, destination, **more))
            for action in ("copy", "move")
            for code, source, destination, more in [
                ("conflict", "a", "b", {}),
                ("conflict", "a", "a", {}),
                ("conflict", "a", "d", {}),
                ("conflict", "a", "new", {"expected_mtime": 1}),
                ("not_found", "missing", "e/new", {}),
                ("not_found", "a", "b/new", {}),
                ("outside_roots", "a", "../new", {}),
                ("outside_roots", "../outside", "new", {}),
                ("permission_denied", "a", ".git/new", {}),
                ("invalid_argument", "a", "n\0w", {}),
            ]
        ),
        ("not_text", transfer(agent, "copy", "d", "new")),
        ("invalid_argument", transfer(agent, "move", "d", "d/e/inner")),
        ("permission_denied", transfer(agent, "move", ".git/HEAD", "new")),
        ("permission_denied", transfer(agent, "move", "outer", "new")),
        ("invalid_argument", delete(agent, "d")),
        ("not_found", delete(agent, "missing")),
        ("conflict", delete(agent, "a", expected_mtime=1)),
        ("permission_denied", delete(agent, "locked")),
        ("permission_denied", delete(agent, ".git/HEAD")),
        ("outside_roots", delete(agent, "../outside")),
        ("invalid_argument", delete_folder(agent, "a")),
        ("conflict", delete_folder(agent, "d", expected_mtime=1)),
        ("outside_roots", delete_folder(agent, "..")),
        *(
            ("permission_denied", delete_folder(agent, path))
            for path in (".", "d/..", "outer", "outer/root", ".git", "repo")
        ),
        ("conflict", folder(agent, "create", "a")),
        ("permission_denied", folder(agent, "create", ".git/new")),
        ("outside_roots", folder(agent, "create", "../new")),
    ]:
        await refused(code, call)
    assert sorted(project.root.rglob("*")) == before
    assert (trash.snapshot(), await agent.history()) == ({}, [])


async def test_unsaved_changes_are_copied_but_never_moved_or_deleted(project, agent, editor, trash):
    project.write("d/a", "one\n")
    project.write("b", "b")
    buffer = await editor.open("d/a")
    await buffer.type("typed\n")
    await editor.open("new", text="never saved")
    for call in (
        delete(agent, "d/a"),
        delete_folder(agent, "d"),
        transfer(agent, "move", "d/a", "x"),
        transfer(agent, "move", "d", "x"),
        transfer(agent, "move", "b", "new"),
        transfer(agent, "copy", "b", "new"),
    ):
        assert "unsaved" in (await refused("conflict", call))["message"]
    await transfer(agent, "copy", "d/a", "copy")
    assert project.snapshot() == {"d/a": b"one\n", "b": b"b", "copy": b"typed\none\n"}

    await buffer.save()
    assert "still open" in (await delete_folder(agent, "d"))["notes"][0]
    assert trash.snapshot() == {"d/a": b"typed\none\n"}
    await refused("not_found", agent.read("d/a"))


async def test_pause_and_review_cover_every_change(project, agent, new_editor, trash):
    project.write("d/inner/a", "x")
    editor = await new_editor(folder=project / "d/inner")
    a, b = "d/inner/a", "d/inner/b"

    async def all_are_rejected():
        for call in (
            edit(agent, a, "x", "y"),
            write(agent, a, "y"),
            transfer(agent, "copy", a, b),
            transfer(agent, "move", a, "out"),
            delete(agent, a),
            delete_folder(agent, "d"),
            folder(agent, "create", b),
        ):
            await refused("rejected", call)
        assert [one["code"] for one in await convert(agent, [a], "utf-8", "utf-16")] == ["rejected"]
        assert project.snapshot() == {a: b"x"}

    await editor.command("tephra.pause")
    await all_are_rejected()
    await editor.command("tephra.resume")
    await editor.configure(review=True)
    editor.reviewer = lambda _: asyncio.sleep(0, "Reject")
    await all_are_rejected()
    editor.reviewer = lambda _: asyncio.sleep(0, "Accept")
    await transfer(agent, "move", a, b)
    assert project.snapshot() == {b: b"x"}

    buffer = await editor.open("b")

    async def type_then_accept(_):
        await buffer.type("typed")
        return "Accept"

    editor.reviewer = type_then_accept
    await refused("conflict", delete(agent, b))


async def test_a_move_waits_for_an_edit_in_flight_beneath_it(project, new_agent, editor):
    project.write("d/a", "one\n")
    writer, mover, buffer = await new_agent(), await new_agent(), await editor.open("d/a")
    release = asyncio.Event()

    async def apply_when_released(editor, request):
        await release.wait()
        return editor.apply(request)

    editor.script(apply_when_released)
    editing = asyncio.create_task(edit(writer, "d/a", "one", "two"))
    await until(lambda: asyncio.sleep(0, editor.requests), bool)
    moving = asyncio.create_task(transfer(mover, "move", "d", "e"))
    await transfer(mover, "copy", project.write("x", "x"), "y")
    release.set()
    await editing
    await refused("conflict", moving)
    assert (buffer.text, project.text("d/a")) == ("two\n", "one\n")


async def test_a_known_encoding_goes_with_the_file(project, agent):
    project.write("d/a", "Ã©".encode("latin-1"))
    await agent.read("d/a", encoding="latin-1")
    await transfer(agent, "move", "d", "e")
    await transfer(agent, "copy", "e/a", "b")
    assert (await agent.read("b")).lines == {1: "Ã©"}


async def test_a_deletion_waits_for_an_edit_through_a_link_in_it(project, agent, editor, trash):
    project.fill({"target": "", "d/a": "one\n"})
    (project / "d/link").symlink_to("../target")
    (project / "outer").symlink_to("d/link")
    asked, answer = asyncio.Event(), asyncio.Event()

    async def accept(message):
        if not asked.is_set():
            asked.set()
            await answer.wait()
        return "Accept"

    editor.reviewer = accept
    await editor.configure(review=True)
    edit = agent.paste("outer", {"at": "end", "text": "x\n"})
    calls = asyncio.gather(edit, delete_folder(agent, "d"))
    await asked.wait()
    assert (await agent.read("d/a")).lines[1] == "one"
    answer.set()
    await calls
    assert (project.text("target"), (project / "d").exists()) == ("x\n", False)
