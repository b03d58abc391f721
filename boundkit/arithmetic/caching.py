"""`cached_property`, for a property that may wait for its turn with Arb's precision.

Python 3.11's holds one lock for all instances while it computes. A thread that waits there for the
precision, and one that has the precision and wants the property, would wait for ever.
"""

import functools
from contextlib import nullcontext
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    def cached_property(function):
        """As in Python 3.12, which has no such lock."""
        found = functools.cached_property(function)
        found.lock = nullcontext()
        return found
