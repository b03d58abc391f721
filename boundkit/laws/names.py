"""Laws by SciPy's names and parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from fractions import Fraction

from ..errors import InputError
from .base import Law
from .continuous import Continuous
from .discrete.finite import finite
from .families.family import ONE, ZERO, Family
from .families.sawtooth import Sawtooth
from .families.skewed import Exponential, Gamma, Lognormal, Pareto, Weibull
from .families.symmetric import Cauchy, Laplace, Normal, Student, Uniform
from .writing import number_text

FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (
        *(Normal, Lognormal, Pareto, Student, Exponential, Gamma, Weibull),
        *(Uniform, Laplace, Cauchy, Sawtooth),
    )
}
CERTIFIED_NAMES = (*FAMILIES, "bernoulli", "atom", "mix")
PLACEMENT = {"loc": ZERO, "scale": ONE}


def named(name: str, positional: Sequence[Fraction], keywords: Mapping[str, Fraction]) -> Law:
    """The law that `name(*positional, **keywords)` stands for."""
    if name == "atom":
        return finite(bind(name, ["loc"], {}, positional, keywords).values(), [1])
    if name == "bernoulli":
        p, loc = bind(name, ["p"], {"loc": ZERO}, positional, keywords).values()
        if not 0 <= p <= 1:
            raise InputError(f"bernoulli: p must lie between 0 and 1, not {number_text(p)[:40]}")
        return finite([loc, loc + 1], [1 - p, p])
    if name not in FAMILIES:
        from .adapter import adapted  # scipy.stats takes a second to import

        return adapted(name, positional, keywords)
    family = FAMILIES[name]
    shapes = [] if family is Exponential else [field.name for field in fields(family)]
    *values, loc, scale = bind(name, shapes, PLACEMENT, positional, keywords).values()
    return Continuous(family(*values), loc, scale)


def bind(
    name: str,
    required: Sequence[str],
    optional: Mapping[str, Fraction],
    positional: Sequence[Fraction],
    keywords: Mapping[str, Fraction],
) -> dict[str, Fraction]:
    """Match arguments to parameters as Python would, and return them in the parameters' order."""
    parameters = [*required, *optional]
    takes = f"{name} takes {', '.join(parameters)}"
    if len(positional) > len(parameters):
        raise InputError(f"{takes}, but was given {len(positional)} numbers")
    given = dict(zip(parameters, positional, strict=False))
    for keyword in keywords:
        if keyword not in parameters:
            raise InputError(f"{takes}, and has no parameter {keyword[:40]}")
        if keyword in given:
            raise InputError(f"{takes}, and was given {keyword} twice")
    given = {**optional, **given, **keywords}
    if missing := [parameter for parameter in required if parameter not in given]:
        raise InputError(f"{takes}, and needs a value for {' and '.join(missing)}")
    return {parameter: given[parameter] for parameter in parameters}
