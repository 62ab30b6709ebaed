"""The languages whose imports Tephra mends. To add one, add its module here."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from tephra.imports.other_languages import Fallback
from tephra.imports.resolver import Resolver

# Each has a `RESOLVER`. They are loaded on first use, which keeps the hub's start quick.
_MODULES = ("tephra.imports.python", "tephra.imports.javascript")


def _resolvers() -> Iterator[Resolver]:
    return (import_module(module).RESOLVER for module in _MODULES)


def resolver_between(source: Path, destination: Path) -> Resolver:
    """The resolver that handles both files, or else the fallback."""
    suffixes = {source.suffix, destination.suffix}
    known = (resolver for resolver in _resolvers() if suffixes.issubset(resolver.suffixes))
    return next(known, None) or _fallback()


def has_resolver(path: Path) -> bool:
    return any(path.suffix in resolver.suffixes for resolver in _resolvers())


def all_resolvers() -> list[Resolver]:
    return [*_resolvers(), _fallback()]


def _fallback() -> Resolver:
    return Fallback(tuple(suffix for resolver in _resolvers() for suffix in resolver.suffixes))
