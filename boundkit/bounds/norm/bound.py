"""A bound on a norm as a method: its theorem, its search and its certificate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from ...numerics.balls import enclose
from ...precision import workprec
from ...statements.theorem import Theorem
from ...value import Value
from ..method import Choice, Method
from . import tuning
from .forms import BOUNDED_FORM
from .spectra import SEARCH_BITS, Question, Spectra


@dataclass(frozen=True, kw_only=True, eq=False)
class NormBound(Method[Question, Any]):
    """A theorem whose bound is a radius, in the symbols of `Spectra.quantities`.

    `search` finds its free parameters. `for_tail` is the bound whose inverse serves as its tail.
    """

    theorem: Theorem
    search: Callable[[Theorem, Question], Choice] = tuning.converted
    for_tail: NormBound | None = None
    monotone: bool = True  # whether the radius rises with Σ
    martingale: bool = False  # whether martingale differences suffice, in place of independence
    anytime: bool = False  # whether the radius holds at every n at once
    radial: bool = False  # whether it uses only Tr Σ and ‖Σ‖, and those one step at a time
    own_law: bool = False  # whether it uses the law itself, and no Σ or C

    def lacks(self, question: Question) -> str:
        if "b" in self.theorem.parameters and question.spectra.form is not BOUNDED_FORM:
            # Under another hypothesis, b would stand for ‖C‖.
            return "a bound B on the norm (from_bounded, or --bound)"
        if question.martingale and not self.martingale:
            return "independent vectors"
        if question.martingale and question.spectra.given.majorant and not self.radial:
            # A martingale can turn its covariance towards its sum, so no one spectrum serves.
            return "independent vectors, or else a Σ whose trace is within the bound on the trace"
        if question.anytime and not self.anytime:
            return "an n that is fixed in advance"
        return self.needs(question)

    def sure_square(self, spectra: Spectra) -> fmpq | None:
        """The square of a radius that is never exceeded, if that is what this bound gives."""
        if self.own_law:
            return None if spectra.groups else fmpq(0)
        scales = {"b", "c_norm"} & self.theorem.parameters.keys()
        return None if spectra.given.top or (scales and spectra.gram.top) else fmpq(0)

    def tune(self, question: Question) -> Choice:
        with workprec(SEARCH_BITS + question.extra_bits):
            if (square := self.sure_square(question.spectra)) is not None:
                return Choice(arb(square).sqrt())
            return self.search(self.theorem, question)

    def certify(self, question: Question, choice: Choice) -> Value:
        spectra, digits = question.spectra, question.digits

        def compute() -> arb:
            if (square := self.sure_square(spectra)) is not None:
                return arb(square).sqrt()
            with workprec(ctx.prec + question.extra_bits + spectra.sigma.size.bit_length()):
                return self.radius(spectra, self.arguments(question, choice), question.delta)

        if digits <= spectra.reachable_digits:
            return enclose(compute, digits=digits, side="upper", what=self.name)
        with workprec(2 * SEARCH_BITS):
            return Value.from_ball(compute(), side="upper", digits=digits)

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        """The theorem's arguments, but for δ, at the working precision."""
        spectra, symbols = question.spectra, self.theorem.parameters
        values: dict[str, Any] = spectra.quantities(symbols, choice.free.get("w"), rough=False)
        values |= {name: x for name, x in choice.free.items() if name in symbols}
        if "phi" in symbols:
            values["phi"] = BOUNDED_FORM.stretch(values["u"])
        if "log_det" in symbols:
            values["log_det"] = spectra.sigma.log_det(values["t"]).upper()
        return values | {"n": question.n}

    def radius(self, spectra: Spectra, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        """A ball whose upper end is a proven radius."""
        radius = self._evaluate(arguments, delta)
        if self.own_law or not spectra.slack:
            return radius
        # Enclose the bound for the true matrices too, of whose spectra we have upper bounds.
        above = 0 if self.monotone else spectra.sigma_slack
        return (radius * (1 - arb(spectra.slack))).union(radius * (1 + arb(above)))

    def _evaluate(self, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        return self.theorem.ball(**arguments, delta=delta)
