"""Each bound's radius over a range of n or of δ, for a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import numpy as np

from ...errors import InputError, quoted
from ...numerics.floats import Array, log_of
from . import floor
from .known import Known
from .solving import Offer
from .spectra import Question

_POINTS = 25


@dataclass(frozen=True)
class Curves:
    """Radii, not certified, at the points `x`: values of n, or of log10 δ.

    `radii` includes "gaussian", the exact quantile for Gaussian vectors. `published` has the
    sources of those bounds that are not boundkit's own.
    """

    against: str
    x: Array
    points: Sequence[tuple[int, Fraction]]  # the n and δ of each
    radii: Mapping[str, Array]
    n: int
    log10_delta: float
    is_floor: bool  # whether a Gaussian meets the hypothesis
    published: Mapping[str, str]


def curves(known: Known, offers: Sequence[Offer], n: int, delta: Fraction, against: str) -> Curves:
    """Vary one of n and δ round the given ones."""
    level = log_of(delta) / math.log(10)
    if against == "n":
        sizes = np.geomspace(max(n / 1000, 1), n * 100.0, _POINTS)
        x = np.unique(np.append(sizes.round(), float(n)))
        points = [(int(size), delta) for size in x]
    elif against == "delta":
        x = np.sort(
            np.append(-(np.linspace(0.55, math.sqrt(max(-2 * level, 12)), _POINTS) ** 2), level)
        )
        points = [(n, Fraction(10 ** (e % 1)) * Fraction(10) ** math.floor(e)) for e in x.tolist()]
    else:
        raise InputError(f"a radius is plotted against n or delta, not {quoted(against)}")
    radii: dict[str, Array] = {}
    for offer in offers:
        found = np.array([float(offer.search(n=k, delta=d).radius) for k, d in points])
        radii[offer.name] = np.fmin(radii.get(offer.name, found), found)
    spectra = offers[0].question.spectra
    # The quantile for one vector gives those for every n.
    single = cache(lambda chance: floor.answer(Question(spectra, 1, chance, 6), "radius"))
    radii["gaussian"] = np.array([float(single(d) or "nan") / math.sqrt(k) for k, d in points])
    sources = {offer.name: offer.bound.description for offer in offers}
    published = {name: text for name, text in sources.items() if not text.startswith("boundkit")}
    return Curves(against, x, points, radii, n, level, known.admits_gaussian, published)
