"""The randomness of one run: endless tracks of independent numbers, computed as they are read.

A tape is defined by a seed and the moves made since. A move treats each entry of each track by
itself, read or not, so nothing about it depends on how much a run has drawn.
"""

import base64
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from ...errors import InputError, quoted
from ...numerics.floats import Array
from ..budget import stream
from ..tail.experiment import MAX_VALUES

Track = tuple[int, ...]  # the law of its entries, the method that reads it, and the spawn key

NORMAL, UNIFORM, EXPONENTIAL = range(3)
PLAIN, FRESH, REDRAW, NUDGE, WILD = range(5)

MAX_CALLS = 10**6
_SEEDS = 2**63
_TRACKS = 2**32 - 1  # keeps the streams of tracks apart from those that a program spawns
_NOTCHES = 8  # for each halving of a move's size
_SPARE = 32  # entries computed past those read, as the next run may read a few more
_FORMAT = struct.Struct("<QBB")


class Endless(BaseException):
    """A run has drawn too much. A program's own `except Exception` must not catch this."""


@dataclass(frozen=True)
class _Entries:
    """The law of a track's entries, and the increasing map between it and the normal law."""

    draw: Callable[[np.random.Generator, int], Array]
    to_normal: Callable[[Array], Array]
    from_normal: Callable[[Array], Array]
    reach: float = 10  # of a wild entry, in standard deviations


def _stirred(u: Array) -> Array:
    """Rounding favours an even last bit, which `int(u * 2**53) % 2` reads. This undoes itself."""
    word = u.view(np.uint64)
    return (word ^ (word >> 16 ^ word >> 20) & 15).view(float)


_ENTRIES = (
    _Entries(np.random.Generator.standard_normal, np.asarray, np.asarray),
    _Entries(
        np.random.Generator.random,
        lambda u: ndtri(_stirred(u)),
        lambda z: _stirred(np.minimum(ndtr(z), 1 - 2**-53)),
        reach=7.5,  # doubles near 1 cannot resolve a longer one
    ),
    _Entries(
        np.random.Generator.standard_exponential, lambda e: -ndtri_exp(-e), lambda z: -log_ndtr(-z)
    ),
)


class Move(NamedTuple):
    """A change of every track. PLAIN and FRESH start a tape, and a PLAIN one is never read.

    REDRAW replaces each entry with chance `size`, and NUDGE moves the normal behind each by a step
    of that size. WILD puts a few entries far out.
    """

    seed: int
    kind: int
    notch: int

    @classmethod
    def draw(cls, rng: np.random.Generator, kind: int, size: float = 1) -> Self:
        return cls(int(rng.integers(_SEEDS)), kind, min(round(-_NOTCHES * math.log2(size)), 255))

    @property
    def size(self) -> float:
        return 2 ** (-self.notch / _NOTCHES)

    def chances(self, length: int) -> Array:
        """Of each entry to be wild. The first ones are favoured, as a track may have no others."""
        return self.size + 0.25 / np.arange(1.0, length + 1) ** 2

    def apply(self, track: Track, old: Array) -> Array:
        """The moved start of a track. No entry depends on how long that start is."""
        entries, rng, length = _ENTRIES[track[0]], stream(self.seed, _TRACKS, *track), len(old)
        if self.kind == FRESH:
            return entries.draw(rng, length)
        if self.kind == NUDGE:
            z = self.size * rng.standard_normal(length)
            return entries.from_normal(z + math.sqrt(1 - self.size**2) * entries.to_normal(old))
        wild, new = self.kind == WILD, old.copy()
        chosen = np.flatnonzero(rng.random(length) < (self.chances(length) if wild else self.size))
        rng.bit_generator.advance(2**64 - length)  # type: ignore[attr-defined]
        if wild:
            new[chosen] = entries.from_normal(entries.reach * rng.uniform(-1, 1, len(chosen)))
        else:
            new[chosen] = entries.draw(rng, len(chosen))
        return new


class DrawTape:
    """The tracks after some moves, for one run to read. `known` only saves computing them again."""

    def __init__(self, *moves: Move) -> None:
        self.moves = moves
        self.known: dict[Track, Array] = {}
        self.parent: dict[Track, Array] | None = None  # what is known before the last move
        self.used: dict[Track, int] = {}
        self.calls = self.values = 0
        self.lost: set[str] = set()  # what the run used that is not on the tape

    @classmethod
    def decode(cls, code: str) -> Self:
        try:
            moves = list(map(Move._make, _FORMAT.iter_unpack(base64.urlsafe_b64decode(code))))
        except (TypeError, ValueError, struct.error):
            moves = []
        if not moves or moves[0].kind > FRESH or any(move.kind > WILD for move in moves):
            raise InputError(f"{quoted(code)} is not the code of a run; copy all of it")
        return cls(*moves)

    def encode(self) -> str:
        return base64.urlsafe_b64encode(b"".join(_FORMAT.pack(*m) for m in self.moves)).decode()

    @property
    def seed(self) -> int:
        """The seed of the raw bits. It is one more entry, which only REDRAW changes."""
        redrawn = (m for m in self.moves[::-1] if m.kind == REDRAW and m.seed < m.size * _SEEDS)
        return next(redrawn, self.moves[0]).seed

    def moved(self, move: Move) -> "DrawTape":
        tape = DrawTape(*self.moves, move)
        tape.known = {track: move.apply(track, old) for track, old in self.known.items()}
        tape.parent = self.known
        return tape

    def count(self, calls: int, values: int) -> None:
        self.calls, self.values = self.calls + calls, self.values + values
        if self.calls > MAX_CALLS or self.values > MAX_VALUES:
            raise Endless

    def read(self, track: Track, count: int) -> Array:
        """The next entries of a track. They are never read again."""
        start = self.used.get(track, 0)
        end = self.used[track] = start + count
        known = self.known.get(track)
        if known is None or len(known) < end:
            known = np.empty(max(end, 2 * start) + _SPARE)
            for move in self.moves[:-1]:
                known = move.apply(track, known)
            if self.parent is not None:  # its next proposal may well read as far
                self.parent[track] = known
            known = self.known[track] = self.moves[-1].apply(track, known)
        return known[start:end]

    def weight(self) -> float:
        """The true density of the entries read, over their density after the last move, WILD."""
        log_ratio = 0.0
        for track, used in self.used.items():
            entries, chances = _ENTRIES[track[0]], self.moves[-1].chances(used)
            z = entries.to_normal(self.known[track][:used])
            odds = np.exp(z * z / 2) * math.sqrt(2 * math.pi) / (2 * entries.reach)
            log_ratio -= np.log1p(chances * (np.where(abs(z) <= entries.reach, odds, 0) - 1)).sum()
        return math.exp(log_ratio)
