"""Connected components."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def connected(links: Iterable[Iterable[T]]) -> dict[T, set[T]]:
    """For each item, all that some chain of links joins it to. They share one set."""
    groups: dict[T, set[T]] = {}
    for link in links:
        joined: set[T] = set()
        for item in link:
            if item not in joined:
                smaller, joined = sorted((groups.get(item) or {item}, joined), key=len)
                joined |= smaller
                groups |= dict.fromkeys((*smaller, item), joined)
    return groups
