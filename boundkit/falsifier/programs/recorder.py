"""The generator that a program is given: NumPy's, with its usual methods reading a tape."""

import inspect
import math
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.random import Generator

from ..tail.experiment import MAX_VALUES
from . import methods
from .methods import LAWS, Draws
from .tape import PLAIN, UNIFORM, DrawTape, Endless, Track

_BLOCK = 32
_LARGE = 500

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
        self._singles = _singles(tape, (UNIFORM, 0, *self._path))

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

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"rng is a numpy.random.Generator, which has no {name!r}; for code that needs a "
            "RandomState, np.random or random, see bk.testing.redirected"
        )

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


def _singles(tape: DrawTape, track: Track) -> Iterator[float]:
    """Uniforms by a short route, for the programs that draw one at a time in a loop."""
    while True:
        tape.count(_BLOCK, _BLOCK)
        yield from tape.read(track, _BLOCK).tolist()


def _like(name: str, /, size: Any = None, **given: Any) -> Any:
    """NumPy's result. For a large one with plain parameters, a single draw shows its form."""
    rehearse = getattr(_REHEARSAL, name)
    shape: Any = (size,) if isinstance(size, int | np.integer) else size
    count = math.prod(shape) if type(shape) is tuple else 0
    if count > MAX_VALUES:  # a size that comes from a wild draw could fill the memory
        raise Endless
    if count > _LARGE and all(isinstance(x, int | float | type | None) for x in given.values()):
        return np.empty(size, rehearse(size=1, **given).dtype)
    return rehearse(size=size, **given)


def _filled(d: Draws, like: Any, law: Callable[..., Any], *given: Any, **named: Any) -> Any:
    """Draws of a law, in place of those in NumPy's result."""
    if not isinstance(like, np.ndarray):
        return type(like)(law(d, *given, **named))
    d.shape = like.shape
    like[...] = law(d, *given, **named)
    return like


@np.errstate(all="ignore")
def _tabled(name: str, names: list[str], d: Draws, *arguments: Any, **keywords: Any) -> Any:
    given = dict(zip((*names, "size"), arguments, strict=False), **keywords)
    usual = len(given) == len(arguments) + len(keywords)
    like = _like(name, **given) if usual else getattr(_REHEARSAL, name)(*arguments, **keywords)
    floats = {k: np.asarray(given[k], float)[()] for k in names if k in given}
    return _filled(d, like, LAWS[name], **floats)


def _random(d: Draws, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
    like = _like("random", size, dtype=dtype, out=out)
    if np.dtype(dtype) == np.float32:  # rounding to the nearest could give 1
        return _filled(d, like, lambda d: d.bits(24) / 2**24)
    return _filled(d, like, Draws.uniform)


def _integers(
    d: Draws, low: Any, high: Any, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
) -> Any:
    like = _like("integers", size, low=low, high=high, dtype=dtype, endpoint=endpoint)
    return _filled(d, like, lambda d: methods.integers(d, low, high, endpoint).astype(dtype))


def _shuffle(d: Draws, x: Any, axis: int = 0) -> None:
    if type(x) is np.ndarray and x.flags.writeable and -x.ndim <= axis < x.ndim:
        x[...] = x.take(d.order(x.shape[axis]), axis)
    elif type(x) is list and axis == 0:
        x[:] = [x[i] for i in d.order(len(x)).tolist()]
    else:
        d.unrecorded("shuffle", x, axis)


def _permuted(d: Draws, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
    x, like = np.array(x), _REHEARSAL.permuted(x, axis=axis, out=out)
    like[...] = np.take_along_axis(x, d.shaped(x.shape).uniform().argsort(axis), axis).reshape(
        x.shape
    )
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
        return Generator.choice(d.rng, a, size, replace, p, axis)
    if not shuffle:  # the order then has a law of its own
        return d.unrecorded("choice", a, size, False, None, axis, False)
    like, a = _REHEARSAL.choice(a, size, False, None, axis), np.asarray(a)
    if not a.ndim:
        return _filled(d, like, methods.distinct, among=int(a))
    d = d.shaped(() if size is None else np.broadcast_shapes(size))
    return a.take(methods.distinct(d, a.shape[axis]), axis)


# Each takes a Draws and the method's arguments.
_RECORDED: dict[str, Callable[..., Any]] = {
    **{k: partial(_tabled, k, [*inspect.signature(law).parameters][1:]) for k, law in LAWS.items()},
    **{f.__name__[1:]: f for f in (_random, _integers, _shuffle, _permuted, _choice)},
}
_DERIVED = ("permutation", "multivariate_normal")  # by NumPy, from methods that are recorded


def _method(name: str) -> Callable[..., Any]:
    native, key = getattr(Generator, name), 2 * zlib.crc32(name.encode()) % 2**32
    draw: Any = _RECORDED.get(name, lambda d, /, *args, **named: d.unrecorded(name, *args, **named))

    def method(self: Recorder, *arguments: Any, **keywords: Any) -> Any:
        if self._raw or name in _DERIVED:
            result = native(self, *arguments, **keywords)
        else:
            result = draw(Draws(self, self._tape, (key, *self._path)), *arguments, **keywords)
        self._tape.count(1, getattr(result, "size", 1))
        return result

    return method


_METHODS = {name: _method(name) for name in dir(Generator) if not name.startswith("_")}
for _name in _METHODS.keys() - vars(Recorder).keys():
    setattr(Recorder, _name, _METHODS[_name])
