"""Drawing and shrinking by Hypothesis outside a test, so that a seed fixes the examples."""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

import hypothesis
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.errors import Flaky, NoSuchExample, Unsatisfiable
from hypothesis.internal.conjecture.providers import HypothesisProvider

from ..errors import InputError

T = TypeVar("T")

# Hypothesis mixes constants into what it draws. It takes them from whatever modules are loaded, so
# that a seed would not fix the examples, and it caches them in the working directory. No setting
# turns that off, so its method is wrapped once, and is unchanged for all but our own draws.
_drawing = ContextVar("drawing", default=False)
_draw_constant = HypothesisProvider._maybe_draw_constant


def _constant_unless_drawing(*arguments: Any, **keywords: Any) -> Any:
    return None if _drawing.get() else _draw_constant(*arguments, **keywords)


HypothesisProvider._maybe_draw_constant = _constant_unless_drawing  # type: ignore[method-assign]


def choices_so_far() -> str:
    """A key for the example that Hypothesis is running, whatever the types of its values."""
    return repr(current_build_context().data.choices)


def simplest(
    space: st.SearchStrategy[T], condition: Callable[[T], Any], examples: int, seed: int
) -> T | None:
    """Let Hypothesis draw examples until one meets the condition, and shrink that one."""

    def find() -> T | None:
        settings = hypothesis.settings(
            max_examples=examples,
            backend="hypothesis",
            database=None,
            deadline=None,
            derandomize=False,
            phases=(hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink),
            verbosity=hypothesis.Verbosity.quiet,
        )
        _drawing.set(True)
        try:
            return hypothesis.find(space, condition, settings=settings, random=random.Random(seed))
        except (NoSuchExample, Flaky):
            return None
        except Unsatisfiable:
            raise InputError(
                "the strategies gave no example; their filters reject too much"
            ) from None

    if not hypothesis.currently_in_test_context():
        return copy_context().run(find)
    # Hypothesis refuses to nest, but keeps its state per thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(find).result()
