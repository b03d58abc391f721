"""`cached_property`, for a property that may wait for its turn with Arb's precision.

Python 3.11's holds one lock for all instances while it computes. A thread that waits there for the
precision, and one that has the precision and wants the property, would wait for ever.
"""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar, cast

Owner = TypeVar("Owner")
T = TypeVar("T")


def cached_property(function: Callable[[Owner], T]) -> T:
    """As in Python 3.12, which has no such lock. It is typed as the attribute that it becomes."""
    found = functools.cached_property(function)
    vars(found)["lock"] = nullcontext()
    return cast(T, found)
