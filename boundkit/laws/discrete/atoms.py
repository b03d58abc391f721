"""Points with masses, held exactly, and exact sums over any run of them."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from ...errors import InputError
from ...numerics.balls import ball, fraction
from ...numerics.caching import cached_property
from ...numerics.floats import Array, nearest
from ..points import Point, exact_ends, recentred

_BLOCK = 256
_CHUNK = 64 * _BLOCK  # atoms, so that they stay in cache
_MAX_TOTAL_BITS = 4 * 10**9


@dataclass(frozen=True, eq=False, repr=False)
class Atoms:
    """Distinct points in rising order, with positive masses that need not add up to 1.

    Atom i lies at offset + unit * mantissas[i] * 2^exponents[i], and has mass counts[i] * grain.
    This one form holds both doubles and rationals. Iterating gives exact (point, mass) pairs.

    >>> list(Atoms.from_pairs([(Fraction(2), Fraction(1, 4)), (Fraction(2), Fraction(1, 2))]))
    [(Fraction(2, 1), Fraction(3, 4))]
    """

    mantissas: NDArray[Any]  # int64, or Python integers
    exponents: NDArray[Any]  # at least 0
    counts: NDArray[Any]  # int64, or Python integers
    grain: Fraction
    unit: Fraction
    offset: Fraction = Fraction(0)
    error: float = 0.0  # an estimate of the masses' relative error, if they are not exact

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[Fraction, Fraction]]) -> Atoms:
        """From exact (point, mass) pairs. Equal points merge, and those of no mass go."""
        kept = [(x, mass) for x, mass in pairs if mass]
        counts, grain = _integers([mass.as_integer_ratio() for _, mass in kept])
        numerators, unit = _integers([x.as_integer_ratio() for x, _ in kept])
        tally = dict.fromkeys(sorted(numerators), 0)
        for numerator, number in zip(numerators, counts, strict=True):
            tally[numerator] += number
        mantissas, merged = np.array(list(tally), object), np.array(list(tally.values()), object)
        return cls(mantissas, np.zeros(len(tally), int), merged, grain, unit)

    @classmethod
    def from_doubles(cls, data: Array) -> Atoms:
        """The empirical law of finite doubles, each taken as its exact binary value."""
        points, counts = _distinct(np.sort(data))
        significands, exponents = np.frexp(points)
        significands *= 2.0**53
        exponents -= (least := int(exponents.min()))
        unit = Fraction(2) ** (least - 53)
        atoms = cls(significands.astype(np.int64), exponents, counts, Fraction(1, data.size), unit)
        vars(atoms)["points"] = np.add(points, 0.0, out=points)  # the sum turns -0.0 into 0.0
        return atoms

    @classmethod
    def from_integers(cls, data: NDArray[Any], unit: Fraction = Fraction(1)) -> Atoms:
        """The empirical law of whole multiples of `unit`."""
        # For Python's integers, a stable sort profits from data that is nearly in order.
        points, counts = _distinct(np.sort(data, kind="stable" if data.dtype == object else None))
        small = points.dtype != object and max(-int(points[0]), int(points[-1])) <= 2**53
        mantissas = points.astype(np.int64 if small else object)
        return cls(mantissas, np.zeros(len(points), int), counts, Fraction(1, data.size), unit)

    def affine(self, factor: Fraction, shift: Fraction) -> Atoms:
        """Move each point x to factor * x + shift, for a positive factor."""
        return replace(self, unit=factor * self.unit, offset=factor * self.offset + shift)

    def weighted(self, weight: Fraction) -> Atoms:
        """Multiply every mass by a positive weight."""
        return replace(self, grain=weight * self.grain)

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[tuple[Fraction, Fraction]]:
        return ((self.point(i), self.mass(i)) for i in range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Atoms) or (len(self), self.error) != (len(other), other.error):
            return False
        fields = self.__dataclass_fields__
        if all(np.array_equal(getattr(self, name), getattr(other, name)) for name in fields):
            return True
        return all(mine == theirs for mine, theirs in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash((len(self), *self.sums(0, len(self))))

    def _whole(self, i: int) -> int:
        return int(self.mantissas[i]) << int(self.exponents[i])

    def point(self, i: int) -> Fraction:
        """Where atom i lies."""
        return self.offset + self.unit * self._whole(i)

    def mass(self, i: int) -> Fraction:
        """The mass of atom i."""
        return self.grain * int(self.counts[i])

    @property
    def total(self) -> Fraction:
        """The mass of all the atoms."""
        return self.grain * int(self._running[-1])

    @property
    def _is_binary(self) -> bool:
        return not self.offset and math.prod(self.unit.as_integer_ratio()).bit_count() == 1

    @cached_property
    def points(self) -> Array:
        """The nearest double to each point."""
        top, bottom = self.unit.as_integer_ratio()
        if self.mantissas.dtype != object:
            if self._is_binary:
                power = top.bit_length() - bottom.bit_length()
                return np.asarray(np.ldexp(self.mantissas.astype(float), self.exponents + power))
            if top == 1 and bottom < 2**53 and not self.offset:
                return np.asarray(np.ldexp(self.mantissas / bottom, self.exponents))
        (shift, unit), common = _integers([self.offset.as_integer_ratio(), (top, bottom)])
        return _quotients(shift + unit * self.wholes(), common.denominator)

    def wholes(self, i: Any = slice(None)) -> NDArray[Any]:
        """The points i less `offset`, in units of `unit`, as Python's integers."""
        return np.asarray(self.mantissas[i].astype(object) << self.exponents[i].astype(object))

    def offsets(self, centre: Fraction) -> Array:
        """Each point less `centre`, in doubles, with no digits lost to a far location."""
        if self.mantissas.dtype != object:
            if self._is_binary and np.isfinite(anchor := nearest(centre)):
                offsets, slip = self.points - anchor, float(centre - Fraction(anchor))
                return offsets - slip if slip else offsets
            whole, rest = divmod(centre - self.offset, self.unit)
            if abs(whole) < 2**53 and not self.exponents.any():
                steps: Array = self.mantissas - whole - float(rest / self.unit)
                return steps * nearest(self.unit)
        return self.affine(Fraction(1), -centre).points

    @cached_property
    def repeated(self) -> Array | None:
        """Each point as often as it was seen, if that is not much longer than `points`."""
        if self._running[-1] > max(8 * len(self), 2**20):
            return None
        return np.repeat(self.points, self.counts.astype(np.intp))

    def mirrors(self, centre: Fraction) -> bool:
        """Whether the atoms are symmetric about `centre`."""
        last, twice = len(self) - 1, 2 * (centre - self.offset) / self.unit
        return np.array_equal(self.counts, self.counts[::-1]) and all(
            self._whole(i) + self._whole(last - i) == twice for i in range(last // 2 + 1)
        )

    @cached_property
    def masses(self) -> Array:
        """Each mass, as a double."""
        if self._running[-1] == len(self):  # all are equal, and need no memory
            return np.broadcast_to(self._doubles(self.counts[:1]), len(self))
        return self._doubles(self.counts)

    @cached_property
    def below(self) -> Array:
        """The mass of the first i atoms, for i = 0, ..., len."""
        return self._doubles(self._running)

    @cached_property
    def above(self) -> Array:
        """The mass of all but the first i atoms, for i = 0, ..., len."""
        return self._doubles(self._running[-1] - self._running)

    def run_masses(self, ends: NDArray[Any]) -> Array:
        """The mass of the atoms numbered from each of the rising `ends` up to the next."""
        return self._doubles(np.diff(self._running[ends]))

    def _doubles(self, counts: NDArray[Any]) -> Array:
        top, bottom = self.grain.as_integer_ratio()
        if counts.dtype != object and top == 1 and bottom < 2**53:
            return np.asarray(counts / bottom)
        return _quotients(counts.astype(object) * top, bottom)

    @cached_property
    def _running(self) -> NDArray[Any]:
        if self.counts.strides == (0,) and (self.counts[:1] == 1).all():  # as from `_distinct`
            return np.arange(len(self) + 1)
        running = np.zeros(len(self) + 1, self.counts.dtype)
        np.cumsum(self.counts, out=running[1:])
        return running

    def rank(self, x: Point, *, inclusive: bool) -> tuple[int, int]:
        """How many atoms lie below x (or at it, if `inclusive`): surely, and possibly."""
        if isinstance(x, arb):
            if not x.is_finite():
                return 0, len(self)
            low, high = exact_ends(x)
            return self.rank(low, inclusive=inclusive)[0], self.rank(high, inclusive=inclusive)[1]
        if isinstance(x, float) and math.isinf(x):
            return (len(self),) * 2 if x > 0 else (0, 0)
        whole, everything = (Fraction(x) - self.offset) / self.unit, range(len(self))
        if inclusive:
            return (bisect_right(everything, math.floor(whole), key=self._whole),) * 2
        return (bisect_left(everything, math.ceil(whole), key=self._whole),) * 2

    def sums(
        self, start: int, stop: int, order: int = 2, centre: Fraction | int = 0
    ) -> list[Fraction]:
        """The exact sums of mass * (x - centre)^k over start <= i < stop, for k up to `order`."""
        if stop <= start:
            return [Fraction(0)] * (order + 1)
        raw = [int(self._running[stop] - self._running[start])]
        if order:
            if stop - start <= _BLOCK:
                raw += self._direct(start, stop)
            else:
                raw += [b - a for a, b in zip(self._prefix(start), self._prefix(stop), strict=True)]
        return [
            self.grain * x for x in recentred(raw[: order + 1], self.offset - centre, self.unit)
        ]

    def moments(self, start: int, stop: int, centre: Point = 0, order: int = 2) -> list[arb]:
        """`sums` as balls, about a centre that may be a ball."""
        point = fraction(centre) if isinstance(centre, arb) else Fraction(centre)
        found = [
            ball(x) for x in self.sums(start, stop, 2 if self.error and order else order, point)
        ]
        if self.error:
            sizes = [found[0], (found[0] * found[-1]).sqrt(), found[-1]]
            found = [found[k] + sizes[k] * arb(0, self.error) for k in range(order + 1)]
        return recentred(found, arb(0, centre.rad())) if isinstance(centre, arb) else found

    def _direct(self, start: int, stop: int) -> list[int]:
        columns = (x[start:stop].tolist() for x in (self.mantissas, self.exponents, self.counts))
        rows = [(m << e, c) for m, e, c in zip(*columns, strict=True)]
        return [sum(c * x for x, c in rows), sum(c * x * x for x, c in rows)]

    def _prefix(self, stop: int) -> list[int]:
        """The sums of count * whole and count * whole^2 over the first `stop` atoms."""
        cuts, *running = self._blocks
        block = int(np.searchsorted(cuts, stop, side="right")) - 1
        rest = self._direct(int(cuts[block]), stop)
        return [sums[block] + more for sums, more in zip(running, rest, strict=True)]

    @cached_property
    def _blocks(self) -> tuple[NDArray[Any], list[int], list[int]]:
        """Short runs of atoms that share an exponent, and the two sums before each run."""
        changes = np.flatnonzero(self.exponents[1:] != self.exponents[:-1]) + 1
        cuts = np.union1d(np.arange(0, len(self), _BLOCK), changes)
        # Limbs so narrow that no run's sum of count * limb * limb leaves 63 bits.
        width = (63 - int(np.diff(self._running[[*cuts, -1]]).max()).bit_length()) // 2
        wide = object in (self.mantissas.dtype, self.counts.dtype)
        *low, top = shifts = [0] if wide else range(0, 54, width)
        pairs = list(combinations_with_replacement(range(len(shifts)), 2))
        found = []
        for start in range(0, len(self), _CHUNK):
            whole, counts = (x[start : start + _CHUNK] for x in (self.mantissas, self.counts))
            limbs = [(whole >> shift) & ((1 << width) - 1) for shift in low]
            limbs.append(whole.astype(object) if wide else whole >> top)
            # Most data has no repeats, and a million products are worth skipping.
            counted = limbs if self._running[-1] == len(self) else [counts * x for x in limbs]
            terms = *counted, *(counted[i] * limbs[j] for i, j in pairs)
            inside = cuts[slice(*cuts.searchsorted([start, start + _CHUNK]))] - start
            found.append([np.add.reduceat(x, inside) for x in terms])
        sums = iter(np.hstack(found).astype(object))
        first = sum(next(sums) << shift for shift in shifts)
        second = sum(next(sums) << shifts[i] + shifts[j] + (i != j) for i, j in pairs)
        exponents = self.exponents[cuts].astype(object)
        return cuts, [0, *np.cumsum(first << exponents)], [0, *np.cumsum(second << 2 * exponents)]


def _distinct(ordered: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values of a sorted array, and how often each occurs."""
    if (changes := ordered[1:] != ordered[:-1]).all():
        return ordered, np.broadcast_to(np.int64(1), ordered.shape)
    starts = np.flatnonzero(np.append(True, changes))
    return ordered[starts], np.diff(starts, append=ordered.size)


def _integers(ratios: Sequence[tuple[int, int]]) -> tuple[list[int], Fraction]:
    """Write rationals as whole multiples of one unit."""
    denominators = {bottom for _, bottom in ratios}
    common = math.lcm(*denominators)
    if common.bit_length() * len(ratios) > _MAX_TOTAL_BITS:
        raise InputError("these numbers differ too much in size to be held exactly in 500 MB")
    factors = {bottom: common // bottom for bottom in denominators}
    return [top * factors[bottom] for top, bottom in ratios], Fraction(1, common)


def _quotients(tops: NDArray[Any], bottom: int) -> Array:
    try:
        return np.asarray(tops / bottom, float)
    except OverflowError:
        return np.array([nearest(Fraction(top, bottom)) for top in tops])


NO_ATOMS = Atoms.from_pairs([])
