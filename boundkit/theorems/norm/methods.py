"""The bounds on offer: when each applies, how it is tuned, and its radius in balls."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from ...arithmetic.balls import ball
from ...errors import InputError, UnmetHypothesisError, quoted
from ...symbolic.theorem import Theorem
from . import bessel, tuning
from .forms import BOUNDED_FORM
from .glp23 import MAX_FORM, THEOREM_5_1, THEOREM_5_1_TAIL_RADIUS
from .mixing import GAUSSIAN_MIXING, SHIFTED_MIXING, SPHERE_MIXING
from .rivals import BOUSQUET, CHEBYSHEV_NORM, HSU_KAKADE_ZHANG
from .tuning import Choice
from .vector import Vector


@dataclass(frozen=True)
class Method:
    """A theorem that gives a radius, with the search for its free parameters."""

    theorem: Theorem
    tune: Callable[[Theorem, Vector, arb, arb], Choice]

    def arguments(self, vector: Vector, n: int, choice: Choice) -> dict[str, Any]:
        """The theorem's arguments, but for δ, at the working precision."""
        values: dict[str, Any] = vector.quantities(self.theorem.parameters, choice.w, rough=False)
        values.update(choice.free, n=n)
        if "t" in values:
            values["log_det"] = vector.sigma.log_det(values["t"]).upper()
        if "sphere" in values and vector.gram.top:
            values["c_norm"] = values["c_norm"].upper()
            widest = (n / values["c_norm"]).lower()
            values["sphere"] = values["sphere"] if values["sphere"] < widest else widest
        return values

    def radius(self, vector: Vector, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        """A ball whose upper end is a proven radius."""
        if self.theorem is SPHERE_MIXING:
            level = (self.theorem.ball(**arguments, bessel=1) / ball(delta)).log()
            radius = bessel.inverse(vector.sigma.size, level) / arguments["sphere"]
        else:
            radius = self.theorem.ball(**arguments, delta=delta)
        if not vector.slack:
            return radius
        # Enclose the bound for the true matrices too. Theorem 5.1 alone can fall as Σ grows.
        above = 0.51 * vector.sigma.slack if self.theorem is THEOREM_5_1 else 0
        return (radius * (1 - arb(vector.slack))).union(radius * (1 + arb(above)))


METHODS = {
    "gaussian_mixing": Method(GAUSSIAN_MIXING, tuning.gaussian_mixing),
    "sphere_mixing": Method(SPHERE_MIXING, tuning.sphere_mixing),
    "shifted_mixing": Method(SHIFTED_MIXING, tuning.shifted_mixing),
    "glp23": Method(THEOREM_5_1, tuning.converted),
    "glp23_max": Method(MAX_FORM, tuning.converted),
    "chebyshev": Method(CHEBYSHEV_NORM, tuning.direct),
    "hsu_kakade_zhang": Method(HSU_KAKADE_ZHANG, tuning.direct),
    "bousquet": Method(BOUSQUET, tuning.direct),
}
BOUND = "bound"  # B itself, which needs no theorem
_OFFERED = (*METHODS, BOUND)

# Theorem 5.1 states a tail as well, which is sharper than the inverse of its radius.
METHODS["glp23_tail"] = Method(THEOREM_5_1_TAIL_RADIUS, tuning.converted)


def for_tail(name: str) -> str:
    """The entry of METHODS whose inverse is the tail bound of this method."""
    return "glp23_tail" if name == "glp23" else name


def applicable(vector: Vector, method: str | None) -> list[str]:
    """The names of all methods that apply, or of the one that was asked for."""
    needs = dict.fromkeys(_OFFERED, "")
    if vector.gram.top:
        needs["hsu_kakade_zhang"] = "C = 0"
    if vector.form is not BOUNDED_FORM:
        needs["bousquet"] = needs[BOUND] = "a bound B on the norm (from_bounded, or --bound)"
    if method is None:
        return [name for name, unmet in needs.items() if not unmet]
    if not isinstance(method, str) or method not in needs:
        raise InputError(f"method must be one of {', '.join(needs)}, not {quoted(method)}")
    if needs[method]:
        raise UnmetHypothesisError(f"the method {method} needs {needs[method]}")
    return [method]


def sure_square(vector: Vector, name: str) -> fmpq | None:
    """The square of a radius that is never exceeded, if that is what this method gives."""
    if name == BOUND:
        return vector.gram.top
    if not vector.given.top and (name == "chebyshev" or not vector.gram.top):
        return fmpq(0)
    return None
