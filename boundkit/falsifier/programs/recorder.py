"""The generator that a program is given: NumPy's, with its usual methods reading a tape."""

import inspect
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from . import methods
from .methods import LAWS, Draws
from .tape import PLAIN, DrawTape

_BLOCK = 32

# Each call is first made on this generator. That checks the arguments, and gives the result's form.
_REHEARSAL = np.random.default_rng(0)


class Recorder(Generator):
    """Once a program has had the bit generator, all later draws come from that, as in NumPy.

    So it may save and restore the state, or copy the generator, with the usual effect.
    """

    def __init__(self, tape: DrawTape, bits: Any = None, *, raw: bool = False) -> None:
        bits = bits or np.random.PCG64(tape.seed)
        super().__init__(bits)
        self._tape, self._bits, self._path = tape, bits, bits.seed_seq.spawn_key
        self._raw = raw or tape.moves[0].kind == PLAIN
        self._singles = _singles(Draws(tape, (0, *self._path), (_BLOCK,)))

    @property
    def bit_generator(self) -> Any:
        self._tape.lost.add("bit_generator")
        self._raw = True
        return self._bits

    _bit_generator = bit_generator

    def __reduce__(self) -> Any:
        return Generator, (self.bit_generator,)

    def __str__(self) -> str:  # NumPy's asks for the bit generator
        return "Generator(PCG64)"

    def spawn(self, n_children: int) -> list[Generator]:
        self._tape.count(n_children, 0)
        return [Recorder(self._tape, bits, raw=self._raw) for bits in self._bits.spawn(n_children)]

    def random(self, *arguments: Any, **keywords: Any) -> Any:
        if arguments or keywords or self._raw:
            return _METHODS["random"](self, *arguments, **keywords)
        return next(self._singles)

    def integers(self, low: Any, high: Any = None, *arguments: Any, **keywords: Any) -> Any:
        if high is None:
            low, high = 0, low
        simple = type(low) is type(high) is int and -(2**31) <= low < high <= 2**31
        if arguments or keywords or self._raw or not simple:
            return _METHODS["integers"](self, low, high, *arguments, **keywords)
        while (value := low + int(next(self._singles) * 2**53) // (2**53 // (high - low))) >= high:
            pass
        return np.int64(value)


def _singles(block: Draws) -> Iterator[float]:
    """Uniforms by a short route, for the programs that draw one at a time in a loop."""
    while True:
        block.tape.count(_BLOCK, _BLOCK)
        yield from block.uniform().tolist()


# These take a Draws for the method's tracks, and then the method's own arguments.


def _filled(d: Draws, like: Any, law: Callable[..., Any], *parameters: Any, **named: Any) -> Any:
    """Draws of a law, in place of those in NumPy's result."""
    d.shape = getattr(like, "shape", ())
    with np.errstate(all="ignore"):
        values = law(d, *parameters, **named)
    if not isinstance(like, np.ndarray):
        return type(like)(values)
    like[...] = values
    return like


def _tabled(name: str) -> Callable[..., Any]:
    law, native = LAWS[name], getattr(_REHEARSAL, name)
    names = list(inspect.signature(law).parameters)[1:]

    def draw(d: Draws, *arguments: Any, **keywords: Any) -> Any:
        like = native(*arguments, **keywords)
        given = dict(zip(names, arguments, strict=False), **keywords)
        named = {key: _real(given[key]) for key in names if key in given}
        return _filled(d, like, law, **named)

    return draw


def _real(x: Any) -> Any:
    return x if type(x) in (int, float) else np.asarray(x, float)[()]


def _random(d: Draws, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
    like = _REHEARSAL.random(size, dtype, out)
    if np.dtype(dtype) == np.float32:  # rounding to the nearest could give 1
        return _filled(d, like, lambda d: np.floor(d.uniform() * 2**24) / 2**24)
    return _filled(d, like, Draws.uniform)


def _integers(
    d: Draws, low: Any, high: Any, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
) -> Any:
    like = _REHEARSAL.integers(low, high, size, dtype, endpoint)
    return _filled(d, like, lambda d: methods.integers(d, low, high, endpoint).astype(dtype))


def _shuffle(d: Draws, x: Any, axis: int = 0) -> Any:
    if type(x) is np.ndarray and x.flags.writeable and -x.ndim <= axis < x.ndim:
        x[...] = x.take(d.shaped(x.shape[axis]).order(), axis)
    elif type(x) is list and axis == 0:
        x[:] = [x[i] for i in d.shaped(len(x)).order().tolist()]
    else:
        return NotImplemented
    return None


def _permuted(d: Draws, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
    source = np.array(x)
    like = _REHEARSAL.permuted(x, axis=axis, out=out)
    order = d.shaped(source.size).order() if axis is None else d.shaped(*source.shape).order(axis)
    like[...] = np.take_along_axis(source, order, axis).reshape(source.shape)
    return like


def _choice(
    d: Draws,
    a: Any,
    size: Any = None,
    replace: bool = True,
    p: Any = None,
    axis: int = 0,
    shuffle: bool = True,
) -> Any:
    if replace or p is not None:
        return _DERIVED
    if not shuffle:  # the order then has a law of its own
        return NotImplemented
    like, a = _REHEARSAL.choice(a, size, False, None, axis), np.asarray(a)
    d.shape = () if size is None else np.broadcast_shapes(size)
    chosen = methods.distinct(d, a.shape[axis] if a.ndim else int(a))
    return a.take(chosen, axis) if a.ndim else chosen if np.ndim(like) else type(like)(chosen)


_DERIVED = object()  # NumPy computes the result from other methods, which are recorded
_DRAWS: dict[str, Callable[..., Any]] = {
    **{name: _tabled(name) for name in LAWS},
    **dict.fromkeys(("permutation", "multivariate_normal"), lambda *_, **__: _DERIVED),
    "random": _random,
    "integers": _integers,
    "shuffle": _shuffle,
    "permuted": _permuted,
    "choice": _choice,
}


def _method(name: str) -> Callable[..., Any]:
    native, draw = getattr(Generator, name), _DRAWS.get(name, lambda *_, **__: NotImplemented)
    key = 2 * zlib.crc32(name.encode()) % 2**32

    def method(self: Recorder, *arguments: Any, **keywords: Any) -> Any:
        result: Any = _DERIVED
        if not self._raw:
            result = draw(Draws(self._tape, (key, *self._path), ()), *arguments, **keywords)
        if result is NotImplemented:
            self._tape.lost.add(name)
        if result is NotImplemented or result is _DERIVED:
            result = native(self, *arguments, **keywords)
        self._tape.count(1, getattr(result, "size", 1))
        return result

    return method


_METHODS = {name: _method(name) for name in dir(Generator) if not name.startswith("_")}
for _name in _METHODS.keys() - vars(Recorder).keys():
    setattr(Recorder, _name, _METHODS[_name])
