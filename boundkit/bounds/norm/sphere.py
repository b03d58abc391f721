"""Sphere mixing, on as many of the leading directions of Σ as are worth their cost."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx

from ...numerics.balls import ball, fraction
from ...precision import workprec
from ...statements.theorem import Theorem
from ...theorems.norm.mixing import SPLIT_SPECTRUM
from ..method import Choice
from . import bessel, tuning
from .bound import NormBound
from .spectra import Question

_MOST_TRIES = 5  # more matter only where Chebyshev's bound ties with every m


def search(theorem: Theorem, question: Question) -> Choice:
    """The best number m of directions, by branch and bound.

    The squared radius for the first m is about concave in m, so it lies above its chords.
    """
    spectra, best = question.spectra, tuning.sphere_mixing(theorem, question)
    if not spectra.cuts:
        return best
    whole = arb(best.radius) ** 2  # the unit of the squares below
    price = spectra.sigma.top * question.ell.exp() / question.n / whole
    sizes = np.array([*spectra.cuts])
    rests = np.array([float((price * share).min(1)) for share in spectra.cuts.values()])
    squares, least = {0: 0.0, spectra.sigma.size: 1.0}, 1.0
    for _ in range(_MOST_TRIES):
        known = sorted(squares)
        floors = np.interp(sizes, known, [squares[m] for m in known]) + rests
        if floors[i := floors.argmin()] >= least:
            break
        m = int(sizes[i])
        head = tuning.sphere_mixing(theorem, replace(question, spectra=spectra.split(m)[0]))
        squares[m] = float(head.radius**2 / whole)
        if (total := squares[m] + float(rests[i])) < least:
            best, least = Choice((whole * total).sqrt(), {**head.free, "m": m}), total
    return best


def _bits_for(t: arb) -> int:
    """The sphere's exponent is about t, and its terms are about 1."""
    return ctx.prec - int(1.5 * float(t.log()))


class Sphere(NormBound):
    """Sphere mixing states a tail, in which the radius enters through a Bessel function."""

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        """With "rest" as well, if the spectrum is split."""
        more = {}
        if "m" in choice.free:
            head, rest = question.spectra.split(choice.free["m"])
            more["rest"] = rest.moment(1).max(arb(question.spectra.least_rest) * head.sigma.top)
            question = replace(question, spectra=head)
        with workprec(_bits_for(choice.free["t"])):
            values = super().arguments(question, choice)
        if question.spectra.gram.top:  # the sphere must surely lie where the condition holds
            values["c_norm"] = values["c_norm"].upper()
            values["sphere"] = min(values["sphere"], (question.n / values["c_norm"]).lower())
        return values | more

    def _evaluate(self, arguments: dict[str, Any], delta: Fraction | arb) -> arb:
        own = {name: x for name, x in arguments.items() if name != "rest"}
        with workprec(_bits_for(own["t"])):
            numerator = self.theorem.ball(**own, bessel=2)
        level = (numerator / ball(delta)).log1p()
        head: arb = bessel.inverse(int(fraction(own["d"])), level) / own["sphere"]
        if "rest" not in arguments:
            return head
        return SPLIT_SPECTRUM.ball(head=head, rest=arguments["rest"], n=own["n"], delta=delta)
