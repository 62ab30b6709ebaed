"""Whether modules still load, whichever of them is imported first.

Python and Node load a module alike: they run it from the top, and an import of a module that is
already running returns at once, with only what it has bound so far. A cycle is harmless unless a
name is read in that state, so this simulates loading the modules and looks for such a read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Load:
    module: str


@dataclass(frozen=True)
class Bind:
    name: str


@dataclass(frozen=True)
class Read:
    module: str
    name: str
    # False if the read may never happen or may do no harm, as in a function or under a `try`.
    certain: bool = True


Step = Load | Bind | Read
StepsOf = Callable[[str], Iterable[Step]]


@dataclass(frozen=True)
class Failure:
    read: Read
    # The running modules, from the one that lacks the name to the reader, and then the first again.
    # If the module that lacks the name has not started, it follows all the running ones.
    chain: tuple[str, ...]


def failures(entry: str, steps_of: StepsOf) -> Iterator[Failure]:
    """The reads that come too early when `entry` is the first module to be imported."""
    running: dict[str, tuple[Iterator[Step], set[str]]] = {entry: (iter(steps_of(entry)), set())}
    started = {entry}
    while running:
        steps, bound = running[next(reversed(running))]
        match step := next(steps, None):
            case None:
                running.popitem()
            case Bind(name):
                bound.add(name)
            case Load(module) if module not in started:
                started.add(module)
                running[module] = iter(steps_of(module)), set()
            case Read(module, name) if module in running and name not in running[module][1]:
                stack = list(running)
                yield Failure(step, (*stack[stack.index(module) :], module))
            case Read(module) if module not in started:
                yield Failure(step, (*running, module))


def new_failure(entry: str, before: StepsOf, after: StepsOf, formerly: str) -> Failure | None:
    """A failure that importing `entry` first has after the move and did not have before.

    `formerly` is the module that held the code of `entry` before the move.
    """
    found = sorted(failures(entry, after), key=lambda failure: not failure.read.certain)
    if not found:
        return None
    known = [failure.read for failure in failures(formerly, before)]
    if any(read.certain for read in known):
        return None
    names = {read.name for read in known}
    return next((one for one in found if one.read.certain or one.read.name not in names), None)


def reachable(starts: Iterable[str], loads_of: Callable[[str], Iterable[str]]) -> list[str]:
    """These modules and all that they load, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for module in found:
        fresh = [one for one in dict.fromkeys(loads_of(module)) if one not in seen]
        seen.update(fresh)
        found += fresh
    return found


def in_cycles(starts: Iterable[str], loads_of: Callable[[str], Iterable[str]]) -> list[str]:
    """Of what `starts` load, the modules that are in a cycle or on the way between two."""
    loads = {module: set(loads_of(module)) for module in reachable(starts, loads_of)}
    while True:
        loaded = set().union(*loads.values())
        kept = {one: to & loads.keys() for one, to in loads.items() if to and one in loaded}
        if kept == loads:
            return list(kept)
        loads = kept
