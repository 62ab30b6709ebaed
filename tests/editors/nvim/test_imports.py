"""Imports follow a move into buffers, and one undo takes it all back."""

from tests.support.shop import FILES, IMPORTER, MOVE, RENAME


async def test_an_importer_with_unsaved_typing(project, agent, nvim):
    before = project.fill(FILES)
    await nvim.open("main.py")
    await nvim.type("Goprint(total([]))<Esc>")
    typed = await nvim.lines()

    await agent.call("move", **MOVE)
    assert await nvim.lines() == ["from shop.sums import total", *typed[1:]]
    assert project.text("main.py") == IMPORTER

    await agent.undo()
    assert await nvim.lines() == typed
    assert project.snapshot() == before


async def test_a_rename_of_an_open_file(project, agent, nvim):
    before = project.fill(FILES)
    await nvim.open("shop/cart.py")
    await nvim.type("Go# typed<Esc>")
    typed = await nvim.lines()

    await agent.call("move", **RENAME)
    assert await nvim.eval("expand('%:p')") == str(project / "shop/till/basket.py")
    assert await nvim.lines() == ["from ..tax import RATE", *typed[1:]]
    assert project.text("main.py") == IMPORTER.replace("cart", "till.basket")
    assert not (project / "shop/cart.py").exists()

    await agent.undo()
    assert await nvim.eval("expand('%:p')") == str(project / "shop/cart.py")
    assert await nvim.lines() == typed
    assert project.snapshot() == before
