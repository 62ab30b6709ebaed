"""Groups items into the connected components of the links between them."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def connected(links: Iterable[Iterable[T]]) -> dict[T, set[T]]:
    """Map each item to all the items that a chain of links joins it to, as one shared set."""
    groups: dict[T, set[T]] = {}
    for link in links:
        joined: set[T] = set()
        for item in link:
            if item not in joined:
                smaller, joined = sorted((groups.get(item) or {item}, joined), key=len)
                joined |= smaller
                groups |= dict.fromkeys((*smaller, item), joined)
    return groups
