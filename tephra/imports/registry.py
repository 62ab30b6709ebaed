"""The languages whose imports Tephra mends. To add one, add its module here."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from tephra.imports.fallback import Fallback
from tephra.imports.resolver import Resolver

# Each has a `RESOLVER`. They are loaded on first use, which keeps the hub's start quick.
_MODULES = ("tephra.imports.python", "tephra.imports.javascript")


@cache
def _resolvers() -> list[Resolver]:
    return [import_module(module).RESOLVER for module in _MODULES if find_spec(module)]


def resolver_between(source: Path, destination: Path) -> Resolver:
    """The one that knows both files."""
    suffixes = {source.suffix, destination.suffix}
    known = (resolver for resolver in _resolvers() if suffixes.issubset(resolver.suffixes))
    return next(known, None) or _fallback()


def all_resolvers() -> list[Resolver]:
    return [*_resolvers(), _fallback()]


def _fallback() -> Resolver:
    return Fallback(tuple(suffix for resolver in _resolvers() for suffix in resolver.suffixes))
