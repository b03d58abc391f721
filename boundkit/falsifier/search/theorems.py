"""A `Theorem` as the radius of a claim, with its parameters read from the law."""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ...errors import InputError, UnmetHypothesisError
from ...laws.base import Law
from ...numerics.inputs import exact
from ...value import Value

_DIGITS = 10  # enough to be as sharp as the falsifier's own comparison
_ROUNDING = Fraction(1, 10**12)  # by which a bound on a standard deviation of 1 may exceed 1


def sd_of(p: object) -> Value:
    """A bound on a law's standard deviation."""
    if not isinstance(p, Law) or p.tail_index <= 2:
        raise UnmetHypothesisError("this guarantee needs a law on the line with a finite variance")
    return _known_sd(p)


@lru_cache(maxsize=8)  # an estimator may ask for it on every batch
def _known_sd(p: Law) -> Value:
    return p.std().as_bound("upper")


def _ends(p: object) -> tuple[Fraction, Fraction]:
    low, high = p.support if isinstance(p, Law) else (None, None)
    if not isinstance(low, Fraction) or not isinstance(high, Fraction):
        raise UnmetHypothesisError("this guarantee needs a bounded law on the line")
    return low, high


def reach_of(p: Any) -> Fraction:
    """A bound on a draw's distance from the mean."""
    (low, high), mean = _ends(p), p.mean()
    least, most = (Fraction(mean.as_bound(side).text(30)) for side in ("lower", "upper"))
    return max(most - low, high - least)


class TheoremRadius:
    """Called as radius(law, n=, delta=). It skips a case that is outside the hypotheses."""

    def __init__(self, theorem: Any, given: Mapping[str, Any]) -> None:
        from ...theorems.classical import deviation

        if getattr(theorem, "form", None) not in ("radius", "tail"):
            raise InputError('expected a Theorem of the form "radius" or "tail" as the radius')
        if theorem.subject.args and not str(theorem.subject).lower().startswith("abs("):
            raise InputError(f"the falsifier tests |estimate - truth|, and not {theorem.subject}")
        self.of_law: dict[str, Any] = {"sigma": sd_of}
        if theorem.subject == deviation:
            self.of_law |= {"width": lambda p: _ends(p)[1] - _ends(p)[0], "b": reach_of}
        self.of_law |= {name: x for name, x in given.items() if callable(x)}
        self.theorem = theorem.substitute(**{k: x for k, x in given.items() if not callable(x)})
        known = {*self.of_law, "n", "delta"}
        if missing := sorted(self.theorem.parameters.keys() - {*known, "radius"}):
            raise InputError(
                f"{theorem.name} needs given={{'{missing[0]}': a number or a function of the law}}"
            )
        fixed = self.theorem.fixed
        self.fixed = {name: exact(x.doit(), name) for name, x in fixed.items() if name in known}

    def __call__(self, law: object, *, n: int, delta: float) -> Any:
        theorem, used = self.theorem, {*self.theorem.parameters, *self.fixed}
        values = {name: of(law) for name, of in self.of_law.items() if name in used}
        values |= {"n": n, "delta": delta}
        for name, most in self.fixed.items():
            x = exact(values.pop(name), name)
            if x > most * (1 + _ROUNDING) if name in self.of_law else x != most:
                raise UnmetHypothesisError(f"{theorem.name} has fixed {name} at {most}")
        if theorem.form == "tail":
            used.add("delta")
        values = {name: x for name, x in values.items() if name in used}
        return theorem.solve("radius", digits=_DIGITS, **values)
