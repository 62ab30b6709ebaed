"""A small Python project, and two moves in it that reach an importer."""

TOTAL = "def total(prices):\n    return sum(prices) * RATE\n"
CART = f"from .tax import RATE\n\nSIZE = 3\n\n\n{TOTAL}"
IMPORTER = "from shop.cart import total\n\nprint(total([1, 2]))\n"
FILES = {
    "shop/__init__.py": "",
    "shop/till/__init__.py": "",
    "shop/tax.py": "RATE = 2\n",
    "shop/cart.py": CART,
    "main.py": IMPORTER,
}
MOVE = {
    "file": "shop/cart.py",
    "ranges": [{"symbol": "total"}],
    "to": {"file": "shop/sums.py", "at": "end"},
    "create": True,
    "imports": True,
}
RENAME = {"file": "shop/cart.py", "to": {"file": "shop/till/basket.py"}, "imports": True}
