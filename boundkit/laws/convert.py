"""`boundkit.law`: the one door through which every description of a law comes in."""

import math
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np
import scipy  # its subpackages load on first use

from ..errors import InputError, quoted
from ..numerics.inputs import exact
from .adapter import plain, shape_names
from .base import Law
from .density import from_density
from .discrete.finite import empirical, finite, shares
from .discrete.lattice import lattice, quietly
from .mixture import mixture
from .names import CERTIFIED_NAMES, named
from .points import ZERO
from .text import parse
from .writing import PLACEMENT, bind


def law(description: Any) -> Law:
    """A law from its text, from a frozen `scipy.stats` distribution, or from an array of data.

    >>> law("pareto(b=1.5)").mean(), law("pareto(b=1.5)").std()
    (3, inf)
    >>> law([1, 2, 2, 7])
    mix(0.25*atom(1), 0.5*atom(2), 0.25*atom(7))
    """
    if isinstance(description, Law):
        return description
    if isinstance(description, str):
        return parse(description)
    if is_scipy(description):
        return _from_scipy(description)
    if hasattr(description, "__len__") and not isinstance(description, bytes | dict | set):
        return empirical(description)
    hint = "; for a density, use boundkit.from_density" if callable(description) else ""
    raise InputError(
        "a law on the line is a text such as 'norm(0, 1)', a frozen scipy.stats distribution or "
        f"an array of data, not {quoted(description)}{hint}"
    )


def is_scipy(description: object) -> bool:
    """Whether an object's class is, or derives from, one of `scipy.stats`."""
    return any(kind.__module__.startswith("scipy.stats") for kind in type(description).__mro__)


def _from_scipy(frozen: Any) -> Law:
    """A frozen `scipy.stats` law, of the old or the new kind."""
    if isinstance(frozen, scipy.stats.rv_continuous | scipy.stats.rv_discrete):
        if shape_names(frozen):
            raise InputError(
                f"{frozen.name} needs its shapes, as in {frozen.name}({frozen.shapes})"
            )
        frozen = frozen()
    generator = getattr(frozen, "dist", None)
    if generator is None:
        return _from_new_kind(frozen)
    name = str(generator.name)
    if any(np.ndim(x) for x in (*frozen.args, *frozen.kwds.values())):
        raise InputError(f"{name} has arrays as parameters, but a law needs single numbers")
    positional = [_parameter(x, name) for x in frozen.args]
    keywords = {key: _parameter(x, name) for key, x in frozen.kwds.items()}
    if type(generator) is type(vars(scipy.stats).get(name)):
        return named(name, positional, keywords)
    if hasattr(generator, "xk"):
        [loc] = bind(name, [], {"loc": ZERO}, positional, keywords).values()
        return finite(generator.xk, generator.pk).shifted(loc)
    if isinstance(generator, scipy.stats.rv_discrete):
        return lattice(frozen, name)
    # Of a user's own subclass, only the density is sure to exist and to be quick.
    shapes = shape_names(generator)
    *values, loc, scale = bind(name, shapes, PLACEMENT, positional, keywords).values()
    standard = generator(*map(plain, values))
    bins = vars(generator)["_hbins"] if isinstance(generator, scipy.stats.rv_histogram) else ()
    title = type(generator).__name__
    law = from_density(standard.pdf, support=standard.support(), breaks=bins, name=title)
    return law.scaled(scale).shifted(loc)


def _parameter(x: Any, name: str) -> Fraction:
    # No rational is infinite, but SciPy gets this one back as an infinity.
    if name not in CERTIFIED_NAMES and x in (-math.inf, math.inf):
        return Fraction(10**400 if x > 0 else -(10**400))
    return exact(x, f"a parameter of {name}")


def _from_new_kind(variable: Any) -> Law:
    name = type(variable).__name__
    if not all(hasattr(variable, method) for method in ("pdf", "support", "icdf")):
        raise InputError(f"{name} is not a law on the line")
    if np.shape(support := variable.support()) != (2,):
        raise InputError(f"{name} has arrays as parameters, but a law needs single numbers")
    if isinstance(variable, scipy.stats.Normal):
        return named("norm", [_parameter(x, "norm") for x in (variable.mu, variable.sigma)], {})
    if isinstance(variable, scipy.stats.Binomial):
        return named("binom", [_parameter(x, "binom") for x in (variable.n, variable.p)], {})
    if isinstance(variable, scipy.stats.Uniform):
        a, b = (_parameter(x, "uniform") for x in support)
        return named("uniform", [a, b - a], {})
    if isinstance(variable, scipy.stats.Mixture):
        parts = map(_from_new_kind, variable.components)
        return mixture(zip(shares(variable.weights, "a weight"), parts, strict=True))
    if any(kind.__name__ == "DiscreteDistribution" for kind in type(variable).__mro__):
        return lattice(variable, name)
    # Of a law that is truncated far out, SciPy finds the median only from the nearer tail.
    medians = (quietly(name, inverse, 0.5) for inverse in (variable.icdf, variable.iccdf))
    breaks = islice((x for x in medians if support[0] < x < support[1]), 1)
    return from_density(variable.pdf, support=support, breaks=breaks, name=name)
