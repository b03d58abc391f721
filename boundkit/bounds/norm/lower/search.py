"""The law that strays farthest, for each of the three unknowns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb

from ....numerics.balls import ball, fraction
from ....numerics.floats import log_of
from ....numerics.search import crossing
from ....precision import workprec
from ....value import Value
from . import bounded, spikes
from .frame import Frame
from .laws import WorstLaw
from .squares import SumGrid

_BITS = 128
_CLEAR = 1 - 1e-7  # so that a simulation in doubles sees an atom as beyond the radius
_MOST_LEVEL = 2e5  # of log(1/δ), in the search for a tail


class Witness(NamedTuple):
    """A lower bound, and the law that shows it."""

    bound: Any
    law: Any


def among_families(frame: Frame, n: int, delta: Fraction) -> Witness:
    """A square that ‖sum‖² reaches with probability above δ, for the best of our families."""
    if not len(frame.count):
        return Witness(arb(0), WorstLaw(frame.dim))
    grid, found = SumGrid.of(delta), [(arb(0), WorstLaw(frame.dim))]
    found += spikes.one_jump(frame, n, delta)
    if frame.form == "bounded":
        found += bounded.two_points(frame, n, grid)
        found += bounded.one_hots(frame, n, grid)
    else:
        found += spikes.gaussian_jumps(frame, n, grid)
    square, law = max(found, key=lambda each: each[0].mid())
    return Witness(square * ball(frame.unit), law)


@dataclass(frozen=True)
class LowerBounds:
    """The answers that follow from a function like `among_families`, or else the `trivial` law."""

    attained: Callable[[int, Fraction], Witness]
    trivial: Any
    digits: int

    def _value(self, x: arb) -> Value:
        return Value.from_ball(x, side="lower", digits=self.digits)

    def radius(self, n: int, delta: Fraction) -> Witness:
        """A radius that the law exceeds with probability above δ, or else 0."""
        with workprec(_BITS + n.bit_length()):
            square, law = self.attained(n, delta)
            return Witness(self._value((square.sqrt() * _CLEAR / n).lower()), law)

    def _beyond(
        self, rho: Fraction, ask: Callable[[float], tuple[int, Fraction]], *span: float
    ) -> tuple[int, Fraction, Any] | None:
        """About the least x at whose n and δ a law strays past rho, with that law.

        The span is the start and the ends of the search. Only an x that was tried counts.
        """
        beyond = {}

        def excess(x: float) -> float:
            found = self.radius(*ask(x))
            bound = found.bound.ball()
            if bound > ball(rho):
                beyond[x] = found.law
            ratio = bound / ball(rho) if rho else arb(9 if bound > 0 else 0)
            return float(ratio.max(1e-9).log())

        with workprec(_BITS):
            crossing(excess, *span, stride=0.3, within=2e-3)
            return (*ask(min(beyond)), beyond[min(beyond)]) if beyond else None

    def tail(self, n: int, rho: Fraction, most: Value) -> Witness:
        """A probability with which the law exceeds rho. `most` is an upper bound."""

        def ask(x: float) -> tuple[int, Fraction]:
            return n, fraction((-arb(x).exp()).exp())

        with workprec(_BITS):
            level = float(-most.ball().upper().log()) if most > 0 else math.inf
            span = math.log(max(level, 0.5)), -14, math.log(_MOST_LEVEL)
            if level < _MOST_LEVEL and (found := self._beyond(rho, ask, *span)):
                return Witness(self._value(ball(found[1])), found[2])
            return Witness(self._value(arb(0)), self.trivial)

    def sample_size(self, delta: Fraction, rho: Fraction, most: int) -> Witness:
        """An n, up to `most`, such that with n - 1 draws the law exceeds rho too often; or 1."""

        def ask(x: float) -> tuple[int, Fraction]:
            return min(max(round(math.exp(-x)), 1), most - 1), delta

        low = -log_of(Fraction(most))
        if most > 1 and (found := self._beyond(rho, ask, low + 0.2, low, 0)):
            return Witness(found[0] + 1, found[2])
        return Witness(1, self.trivial)
