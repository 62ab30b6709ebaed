"""Imports follow a move into buffers, and one undo takes it all back."""

from tests.editors.vscode.window import IN_VS_CODE
from tests.support.shop import CART, FILES, IMPORTER, MOVE, RENAME

pytestmark = IN_VS_CODE


async def test_an_importer_with_unsaved_typing(vscode, project, agent):
    before = project.fill(FILES)
    await vscode.open("main.py")
    await vscode.select(3, 0)
    await vscode.type("total")

    await agent.call("move", **MOVE)
    await vscode.shows("main.py", IMPORTER.replace("cart", "sums") + "total", unsaved=True)
    assert project.text("main.py") == IMPORTER

    await agent.undo()
    await vscode.shows("main.py", IMPORTER + "total", unsaved=True)
    assert project.snapshot() == before


async def test_a_rename_of_an_open_file(vscode, project, agent):
    before = project.fill(FILES)
    await vscode.open("shop/cart.py")

    await agent.call("move", **RENAME)
    await vscode.shows("shop/till/basket.py", CART.replace(".tax", "..tax"), unsaved=False)
    assert project.text("main.py") == IMPORTER.replace("cart", "till.basket")
    assert not (project / "shop/cart.py").exists()

    await agent.undo()
    await vscode.shows("shop/cart.py", CART, unsaved=False)
    assert project.snapshot() == before
