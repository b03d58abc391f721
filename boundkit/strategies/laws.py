"""Families of laws on the real line."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from hypothesis.strategies import SearchStrategy

from ..errors import InputError
from ..laws.base import Law
from ..laws.convert import law
from ..laws.discrete.finite import finite
from ..laws.mixture import mixture
from ..numerics.inputs import Number, count, exact, probability
from .parametric import Parametric, parametric, strategy

_MASS = (0.5, 1e-12)
_SIDE = (0, 1)


def _decimal(x: float) -> Fraction:
    return exact(x, "a parameter")


def _placed(build: Callable[..., Law], *, loc: float, scale: float, **parameters: float) -> Law:
    return build(**parameters).scaled(scale).shifted(loc)


def _anywhere(build: Callable[..., Law], **spans: object) -> Parametric:
    """A family with a free location and scale, which expose claims that depend on the units."""
    return parametric(
        partial(_placed, build), **spans, scale=(1e-3, 1.0, 1e3), loc=(-100.0, 0.0, 100.0)
    )


def _named(text: str, **spans: object) -> Parametric:
    return _anywhere(lambda **parameters: law(text.format(**parameters)), **spans)


def _power_tail(text: str, least: int, most_excess: float) -> Parametric:
    """A law whose tail index is a little above `least`."""
    return _anywhere(
        lambda excess: law(text.format(float(least + _decimal(excess)))), excess=(most_excess, 0.05)
    )


def _two_atoms(mass: float, left: int) -> Law:
    return finite([0, -1 if left else 1], [1 - _decimal(mass), _decimal(mass)])


def _spikes(mass: float) -> Law:
    return finite([-1, 0, 1], [_decimal(mass) / 2, 1 - _decimal(mass), _decimal(mass) / 2])


def _three_atoms(common: float, mass: float, far: float, left: int) -> Law:
    near, rare = _decimal(common), _decimal(mass) / 2
    return finite([0, 1, _decimal(-far if left else far)], [1 - near - rare, near, rare])


def _contaminated(mass: float, share: float, left: int) -> Law:
    """A normal law and a far atom that has about `share` times its variance."""
    far = f"{(-1 if left else 1) * math.sqrt(share / mass):.2g}"
    return mixture([(1 - _decimal(mass), law("norm()")), (_decimal(mass), law(f"atom({far})"))])


def _atomic(masses: tuple[float, float] = _MASS) -> list[Parametric]:
    return [
        _anywhere(_two_atoms, mass=masses, left=_SIDE),
        _anywhere(_spikes, mass=masses),
        _anywhere(_three_atoms, common=(0.5, 1e-3), mass=masses, far=(2.0, 1e6), left=_SIDE),
    ]


def _outlier(masses: tuple[float, float] = _MASS) -> Parametric:
    return _anywhere(_contaminated, mass=masses, share=(0.01, 1.0, 100.0), left=_SIDE)


def discrete() -> SearchStrategy[Law]:
    """Laws with two or three atoms, some of them rare and far. Exact sums apply to these."""
    return strategy(*_atomic())


def finite_variance() -> SearchStrategy[Law]:
    """Laws with a finite, positive variance: rare far atoms, skewed laws and power tails."""
    return strategy(
        *_atomic(),
        _named("norm()"),
        _outlier(),
        _named("lognorm(s={s})", s=(0.5, 3.0)),
        _named("weibull_min(c={c})", c=(1.0, 0.25)),
        _power_tail("pareto(b={})", 2, 3.0),
    )


def finite_mean() -> SearchStrategy[Law]:
    """Laws with a finite mean and an infinite variance."""

    def hidden(mass: float, excess: float) -> Law:
        heavy = law(f"pareto(b={float(1 + _decimal(excess))})")
        return mixture([(1 - _decimal(mass), law("norm()")), (_decimal(mass), heavy)])

    return strategy(
        _power_tail("pareto(b={})", 1, 1.0),
        _power_tail("t(df={})", 1, 1.0),
        _anywhere(hidden, mass=(0.5, 1e-4), excess=(1.0, 0.05)),
    )


def bounded(low: Number = 0, high: Number = 1) -> SearchStrategy[Law]:
    """Laws on [low, high], many with nearly all their mass at one end."""
    start, width = exact(low, "low"), exact(high, "high") - exact(low, "low")
    if width <= 0:
        raise InputError(f"low must be below high, but they are {low} and {high}")

    def mixed(mass: float, left: int, rest: str) -> Law:
        end = law(f"atom({1 - left})")
        unit = mixture([(_decimal(mass), end), (1 - _decimal(mass), law(rest))])
        return unit.scaled(width).shifted(start)

    return strategy(
        parametric(lambda mass, left: mixed(mass, left, f"atom({left})"), mass=_MASS, left=_SIDE),
        parametric(
            lambda mass, left, at: mixed(mass, left, f"mix(0.5*atom({left}), 0.5*atom({at}))"),
            mass=_MASS,
            left=_SIDE,
            at=(1e-3, 0.5, 0.99),
        ),
        parametric(
            lambda mass, left, reach: mixed(mass, left, f"uniform(0, {reach})"),
            mass=_MASS,
            left=_SIDE,
            reach=(1.0, 1e-3),
        ),
    )


def rare_atoms(*, n: Number, delta: Number) -> SearchStrategy[Law]:
    """Laws with a far atom that n draws just may contain: its mass runs from 1/n to delta/n.

    The range is four times wider at each end. Such atoms are what breaks the sample mean.
    """
    size, chance = count(n), probability(delta)
    rarest = float(chance / (4 * size))
    if rarest < 1e-300:
        raise InputError("delta/n must be at least 1e-299, for the atom's mass to be a double")
    masses = (float(f"{min(0.5, 4 / size):.2g}"), float(f"{rarest:.2g}"))
    return strategy(*_atomic(masses), _outlier(masses))


def location_models() -> SearchStrategy[Law]:
    """Known shapes whose shift is to be estimated: smooth, kinked, heavy, bounded or spiked."""

    def spiked(mass: float, width: float, at: float) -> Law:
        spike = law(f"norm({at}, {width})")
        return mixture([(1 - _decimal(mass), law("norm()")), (_decimal(mass), spike)])

    return strategy(
        _named("norm()"),
        _named("laplace()"),
        _named("uniform()"),
        _named("expon()"),
        _named("cauchy()"),
        _anywhere(spiked, mass=(0.5, 1e-3), width=(1.0, 0.01), at=(0.0, 4.0)),
    )
