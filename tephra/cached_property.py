"""`cached_property`, without the lock that it has in Python 3.11.

That lock is shared by all instances of a class, so one agent's long job in a thread would hold up
the event loop and every other agent.
"""

import functools
import sys

__all__ = ["cached_property"]

TYPE_CHECKING = False
if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance: object, owner: type | None = None) -> object:
            if instance is None:
                return self
            # This gets past a frozen dataclass, and unlike `vars` makes no dictionary.
            object.__setattr__(instance, self.attrname, value := self.func(instance))
            return value
