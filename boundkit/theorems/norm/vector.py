"""All that the bounds use about one vector: two spectra and a hypothesis."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from flint import arb, fmpq

from ...arithmetic.caching import cached_property
from ...arithmetic.spectra import Spectrum
from ...precision import workprec
from ...value import Value
from .forms import GLP23_FORM, Form

_NEGLIGIBLE = fmpq(1, 2**8000)


@dataclass(frozen=True, eq=False)
class Vector:
    """The eigenvalues of Σ and of CᵀC. Under the bounded form, C is B times the identity."""

    given: Spectrum
    gram: Spectrum
    form: Form

    @cached_property
    def sigma(self) -> Spectrum:
        """The given Σ. A zero Σ, by which some bounds would divide, becomes a negligible one."""
        if self.given.top:
            return self.given
        return Spectrum([self.gram.top * _NEGLIGIBLE], repeats=self.given.size)

    @property
    def conversion(self) -> Form:
        """The form to convert from. For C = 0 every form is already GLP23's."""
        return self.form if self.gram.top else GLP23_FORM

    @property
    def slack(self) -> float:
        """A bound on the share of a radius that is due to the enclosure of dense spectra."""
        return min(0.51 * self.sigma.slack + self.gram.slack, 1.0)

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
        sigma, gram = self.sigma, self.gram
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
