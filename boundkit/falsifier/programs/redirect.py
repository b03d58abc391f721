"""Older sources of randomness, made to draw from the generator that a program is given."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from ...errors import InputError

_SHARED = [x for x in dir(np.random.Generator) if x in np.random.__all__]  # with the same laws
_OLD = ["rand", "randn", "randint", "random_sample", "seed", "set_state"]
_STANDARD = [x for x in random.__all__ if hasattr(random.Random, x)]


def _refuse(*_: object, **__: object) -> NoReturn:
    raise InputError("code that seeds np.random or random does not draw from rng; drop the seed")


class _State(np.random.RandomState):
    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(vars(np.random.Generator)["bit_generator"].__get__(rng))
        self._rng = rng
        vars(self).update({name: getattr(rng, name) for name in _SHARED})
        vars(self).update(random_sample=rng.random, seed=_refuse, set_state=_refuse)
        vars(self).update(
            rand=lambda *shape: rng.random(shape or None),
            randn=lambda *shape: rng.standard_normal(shape or None),
            randint=lambda low, high=None, size=None, dtype=int: rng.integers(
                low, high, size, dtype
            ),
        )

    @property
    def _bit_generator(self) -> Any:  # type: ignore[override]
        """C code takes this, and `rng` must notice."""
        return self._rng.bit_generator

    def __reduce__(self) -> Any:
        """A copy must repeat the draws of `rng`, which NumPy's older samplers would not."""
        return _State, (self._rng,)


class _Standard(random.Random):
    """All other methods of `random.Random` draw through these."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        vars(self).update(random=rng.random, gauss_next=None, seed=_refuse, setstate=_refuse)

    def getrandbits(self, k: int) -> int:
        if k <= 53:
            return int(self.random() * 2**k)
        return int.from_bytes(self._rng.bytes((k + 7) // 8)) >> -k % 8


@contextmanager
def redirected(rng: np.random.Generator) -> Iterator[np.random.RandomState]:
    """Inside this context, the functions of `np.random` and of `random` draw from `rng`.

    It gives a `RandomState` that does so too, for an argument `random_state`. A name bound earlier,
    as by `from random import gauss`, is not redirected. The modules change for all threads.

    >>> import boundkit as bk
    >>> def run(rng):
    ...     with bk.testing.redirected(rng):
    ...         return np.random.randn(4).mean() + random.random()
    >>> bk.check_promise(run, radius=2.5, delta=1e-9).status
    'rejected'
    """
    state = _State(rng)
    sources: Any = [(np.random, state, _SHARED + _OLD), (random, _Standard(rng), _STANDARD)]
    saved = [(module, {x: getattr(module, x) for x in names}) for module, _, names in sources]
    try:
        for module, source, names in sources:
            vars(module).update({name: getattr(source, name) for name in names})
        yield state
    finally:
        for module, functions in saved:
            vars(module).update(functions)
