"""The bounds on offer. To add one, state it in `theorems/norm/` and give it an entry here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from ...numerics.balls import ball, enclose, fraction
from ...precision import workprec
from ...symbolic.theorem import Theorem
from ...theorems.norm import glp23, mixing, rivals
from ...value import Value
from ..method import Choice, Method
from . import bessel, tuning
from .forms import BOUNDED_FORM
from .spectra import SEARCH_BITS, Question, Spectra


class Proven(NamedTuple):
    """A certified radius, and the parameters at which it holds."""

    radius: Value
    choice: Choice


@dataclass(frozen=True, kw_only=True, eq=False)
class NormBound(Method[Question, Proven]):
    """A theorem whose bound is a radius, in the symbols of `Spectra.quantities`.

    `search` finds its free parameters. `for_tail` is the bound whose inverse serves as its tail.
    """

    theorem: Theorem
    search: Callable[[Theorem, Question], Choice] = tuning.converted
    for_tail: NormBound | None = None
    monotone: bool = True  # whether the radius rises with Σ

    def __post_init__(self) -> None:
        if "b" in self.theorem.parameters:  # Under another hypothesis it would stand for ‖C‖.
            object.__setattr__(self, "needs", _bounded)

    def sure_square(self, spectra: Spectra) -> fmpq | None:
        """The square of a radius that is never exceeded, if that is what this bound gives."""
        scales = {"b", "c_norm"} & self.theorem.parameters.keys()
        return None if spectra.given.top or (scales and spectra.gram.top) else fmpq(0)

    def tune(self, question: Question) -> Choice:
        with workprec(SEARCH_BITS + question.extra_bits):
            if (square := self.sure_square(question.spectra)) is not None:
                return Choice(arb(square).sqrt())
            return self.search(self.theorem, question)

    def certify(self, question: Question, choice: Choice) -> Proven:
        spectra, digits = question.spectra, question.digits

        def compute() -> arb:
            if (square := self.sure_square(spectra)) is not None:
                return arb(square).sqrt()
            with workprec(ctx.prec + question.extra_bits + spectra.sigma.size.bit_length()):
                return self.radius(spectra, self.arguments(question, choice), question.delta)

        if digits <= spectra.reachable_digits:
            return Proven(enclose(compute, digits=digits, side="upper", what=self.name), choice)
        with workprec(2 * SEARCH_BITS):
            return Proven(Value.from_ball(compute(), side="upper", digits=digits), choice)

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        """The theorem's arguments, but for δ, at the working precision."""
        spectra, symbols = question.spectra, self.theorem.parameters
        values: dict[str, Any] = spectra.quantities(symbols, choice.free.get("w"), rough=False)
        values |= {name: x for name, x in choice.free.items() if name in symbols}
        if "log_det" in symbols:
            values["log_det"] = spectra.sigma.log_det(values["t"]).upper()
        return values | {"n": question.n}

    def radius(self, spectra: Spectra, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        """A ball whose upper end is a proven radius."""
        radius = self._evaluate(arguments, delta)
        if not spectra.slack:
            return radius
        # Enclose the bound for the true matrices too, of whose spectra we have upper bounds.
        above = 0 if self.monotone else spectra.sigma_slack
        return (radius * (1 - arb(spectra.slack))).union(radius * (1 + arb(above)))

    def _evaluate(self, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        return self.theorem.ball(**arguments, delta=delta)


class _Sphere(NormBound):
    """Sphere mixing states a tail, in which the radius enters through a Bessel function."""

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        values = super().arguments(question, choice)
        if question.spectra.gram.top:  # the sphere must surely lie where the condition holds
            values["c_norm"] = values["c_norm"].upper()
            values["sphere"] = min(values["sphere"], (question.n / values["c_norm"]).lower())
        return values

    def _evaluate(self, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        level = (self.theorem.ball(**arguments, bessel=1) / ball(delta)).log()
        sphere: arb = arguments["sphere"]
        return bessel.inverse(int(fraction(arguments["d"])), level) / sphere


class _Support(NormBound):
    """B itself, which holds surely."""

    def sure_square(self, spectra: Spectra) -> fmpq:
        return spectra.gram.top


def _subgaussian(question: Question) -> str:
    return "C = 0" if question.spectra.gram.top else ""


def _bounded(question: Question) -> str:
    known = question.spectra.form is BOUNDED_FORM
    return "" if known else "a bound B on the norm (from_bounded, or --bound)"


CHEBYSHEV = NormBound(
    name="chebyshev",
    description="Chebyshev's inequality",
    theorem=rivals.CHEBYSHEV_NORM,
    search=tuning.direct,
)

METHODS = (
    _Sphere(
        name="sphere_mixing",
        description="boundkit, sphere mixing",
        theorem=mixing.SPHERE_MIXING,
        search=tuning.sphere_mixing,
    ),
    NormBound(
        name="gaussian_mixing",
        description="boundkit, Gaussian mixing",
        theorem=mixing.GAUSSIAN_MIXING,
        search=tuning.gaussian_mixing,
    ),
    NormBound(
        name="shifted_mixing",
        description="boundkit, shifted mixing",
        theorem=mixing.SHIFTED_MIXING,
        search=tuning.shifted_mixing,
    ),
    NormBound(
        name="glp23",
        description="GLP23, Theorem 5.1",
        theorem=glp23.THEOREM_5_1,
        monotone=False,
        # The theorem states a tail as well, which is sharper than the inverse of its radius.
        for_tail=NormBound(name="glp23", theorem=glp23.THEOREM_5_1_TAIL_RADIUS),
    ),
    NormBound(name="glp23_max", description="the max form of Theorem 5.1", theorem=glp23.MAX_FORM),
    CHEBYSHEV,
    NormBound(
        name="hsu_kakade_zhang",
        description="Hsu, Kakade and Zhang",
        theorem=rivals.HSU_KAKADE_ZHANG,
        search=tuning.direct,
        needs=_subgaussian,
    ),
    NormBound(
        name="bousquet",
        description="Bousquet's inequality",
        theorem=rivals.BOUSQUET,
        search=tuning.direct,
    ),
    _Support(name="bound", description="B itself", theorem=rivals.SUPPORT),
)
DESCRIPTIONS = {method.name: method.description for method in METHODS}
