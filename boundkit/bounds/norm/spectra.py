"""All that the bounds use: two spectra and a hypothesis, with the n and δ of a question."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from ...numerics.balls import ball
from ...numerics.caching import cached_property
from ...numerics.matrices.reading import Matrix
from ...numerics.matrices.spectra import Spectrum
from ...precision import workprec
from ...value import DEFAULT_DIGITS, Value
from .forms import BOUNDED_FORM, GLP23_FORM, Form

if TYPE_CHECKING:
    from .walks import Groups

SEARCH_BITS = 96
_NEGLIGIBLE = fmpq(1, 2**8000)


@dataclass(frozen=True, eq=False)
class Spectra:
    """The eigenvalues of Σ and of CᵀC. Under the bounded form, C is B times the identity."""

    given: Spectrum
    gram: Spectrum
    form: Form
    notes: tuple[str, ...] = ()
    metric: Matrix | None = None  # as it was read, before its variables are put in order
    groups: Groups | None = None  # of a law with independent coordinates

    @cached_property
    def sigma(self) -> Spectrum:
        """Σ on its range, where the vector lies. Its size is at least the rank.

        A zero Σ, by which some bounds would divide, becomes a negligible one.
        """
        return self.given.on_range if self.given.top else Spectrum([self.gram.top * _NEGLIGIBLE])

    @cached_property
    def gram_on_range(self) -> Spectrum:
        """Upper bounds on the eigenvalues of CᵀC on that range, by Cauchy's interlacing theorem."""
        return self.gram.largest(self.sigma.size)

    @cached_property
    def least_rest(self) -> float:
        """A floor for the rest of a split, over ‖Σ‖, that hides the rounding of a dense Σ."""
        sigma = self.sigma
        return 1e-12 * sigma.size * sigma.rough_moment(1) if sigma.slack else 0.0

    @cached_property
    def cuts(self) -> dict[int, float]:
        """Some numbers of leading eigenvalues, each with about the sum of the others over ‖Σ‖."""
        sigma = self.sigma
        # Bounded vectors have better bounds, and their majorant would not bound the rest.
        if self.form is BOUNDED_FORM or sigma.repeats > 1:
            return {}
        shape = sigma.shape[self._order]
        rests = np.maximum(np.cumsum(shape[::-1])[::-1], self.least_rest)
        before_a_gap = np.flatnonzero(shape[:-1] > 100 * shape[1:])[:8] + 1
        sizes = {round(1.3**i) for i in range(60)} | {*before_a_gap.tolist()}
        # A sum that underflows is at most that of the least doubles.
        return {m: max(float(rests[m]), 1e-300) for m in sorted(sizes) if m < sigma.size}

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(-self.sigma.shape)

    @cached_property
    def _splits(self) -> dict[int, tuple[Spectra, Spectrum]]:
        return {}

    def split(self, m: int) -> tuple[Spectra, Spectrum]:
        """For one of `cuts`: the vector's part in those directions, and the rest of Σ."""
        if m not in self._splits:
            entries = np.array(self.sigma.entries)[self._order].tolist()
            head, rest = (replace(self.sigma, entries=part) for part in (entries[:m], entries[m:]))
            gram = Spectrum([self.gram.top], repeats=m)
            self._splits[m] = Spectra(head, gram, self.conversion), rest
        return self._splits[m]

    @property
    def in_metric(self) -> bool:
        """Whether the norm is that of a metric."""
        return self.metric is not None

    @property
    def conversion(self) -> Form:
        """The form to convert from. For C = 0 every form is already GLP23's."""
        return self.form if self.gram.top else GLP23_FORM

    @property
    def slack(self) -> float:
        """A bound on the share of a radius that is due to the enclosure of dense spectra."""
        return min(self.sigma_slack + self.gram.slack, 1.0)

    @property
    def sigma_slack(self) -> float:
        """The part of `slack` from Σ. It enters by its square root, which about halves a share."""
        return 0.51 * self.sigma.slack

    @property
    def reachable_digits(self) -> float:
        """More precision cannot narrow the enclosure of a dense spectrum past these."""
        return int(-math.log10(self.slack)) - 3 if self.slack else math.inf

    def summary(self, digits: int) -> list[Value]:
        """The trace of the given Σ, its largest eigenvalue, and their ratio (0 if Σ is)."""
        sigma = self.given
        with workprec(4 * digits + 64):
            share = arb(1).union(1 - arb(sigma.slack))
            trace, top = sigma.moment(1) * share, sigma.top * share
            ratio = trace / top if top > 0 else arb(0).union(sigma.size if sigma.top else 0)
            return [Value.from_ball(x, digits=digits) for x in (trace, top, ratio)]

    def quantities(self, names: Iterable[str], w: arb | None, *, rough: bool) -> dict[str, arb]:
        """Those of `names` that describe Σ and C, after the conversion with parameter `w`."""
        sigma, gram = self.sigma, self.gram_on_range
        stretch = arb(1) if w is None else self.conversion.stretch(w)
        reach = arb(1) if w is None else self.conversion.reach(w)

        def moment(spectrum: Spectrum, k: int) -> arb:
            return arb(spectrum.top**k) * spectrum.rough_moment(k) if rough else spectrum.moment(k)

        known: dict[str, Callable[[], arb]] = {
            "d": lambda: arb(sigma.size),
            "op_norm": lambda: stretch * sigma.top,
            "trace": lambda: stretch * moment(sigma, 1),
            "trace_square": lambda: stretch * stretch * moment(sigma, 2),
            "b": lambda: arb(gram.top).sqrt(),
            "c_norm": lambda: arb(gram.top).sqrt() / reach,
            "c_frobenius": lambda: moment(gram, 1).sqrt() / reach,
            "c_gram": lambda: moment(gram, 2).sqrt() / (reach * reach),
        }
        return {name: known[name]() for name in names if name in known}


@dataclass(frozen=True, eq=False)
class Question:
    """How far can the mean of n such vectors stray, with probability δ?

    In a search n may be a ball, and `level` may stand for log(1/δ).
    """

    spectra: Spectra
    n: int | arb = 1
    delta: Fraction = Fraction(1, 2)
    digits: int = DEFAULT_DIGITS
    level: float | None = None
    anytime: bool = False  # at every n at once
    martingale: bool = False  # the hypothesis holds given the past, and nothing is independent

    @cached_property
    def ell(self) -> arb:
        """About log(1/δ), as an exact ball."""
        if self.level is not None:
            return arb(self.level)
        with workprec(SEARCH_BITS):
            near_one = 2 * self.delta > 1
            return -(ball(self.delta - 1).log1p() if near_one else ball(self.delta).log()).mid()

    @cached_property
    def extra_bits(self) -> int:
        """What passing between log(1/δ) and δ costs."""
        with workprec(SEARCH_BITS):
            return int(1.5 * abs(float(self.ell.log())))
