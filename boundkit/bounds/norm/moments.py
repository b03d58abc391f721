"""Even moments of the norm of a sum of bounded vectors, by the recursion of docs/proofs/bounded.md.

Lengths are in units of B. `pivots` are the ρ of r ≤ (ρ + r²/ρ)/2, by which an odd power of the
norm is bounded by the even ones beside it. Any positive pivots are valid.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from ...numerics.floats import Array
from ...statements.theorem import Theorem
from ..method import Choice
from .bound import NormBound
from .spectra import Question, Spectra

_MOST_ORDER = 40  # the certificate costs the cube of the order
_EARLIER = 0.75  # most steps start from a smaller norm than the last one


@cache
def _terms(k: int) -> tuple[fmpz_mat, Array]:
    """Row p has the multiples of λ, T and W in the coefficient of rᵖ. Then the same in doubles."""
    rows = []
    for p in range(2 * k - 1):
        across, skew = (0, 2 * k * math.comb(k - 1, p // 2)) if p % 2 else (math.comb(k, p // 2), 0)
        rows.append([math.comb(2 * k, p) - across - skew, across, skew])
    return fmpz_mat(rows), np.array(rows, dtype=float)


def _rates(spectra: Spectra, *, rough: bool) -> list[arb]:
    """λ, T and W."""
    known = spectra.quantities(["op_norm", "trace"], None, rough=rough)
    top, trace = (x / spectra.gram.top for x in known.values())
    m = trace.min(0.5)
    return [top, trace, (top * m * (1 - m)).sqrt()]


def moment(rates: list[arb], n: int, pivots: list[arb]) -> arb:
    """The bound on E‖S‖²ᵏ after n steps, where k is the number of pivots."""
    size, column = len(pivots) + 1, arb_mat([[x] for x in rates])
    growth, start = arb_mat(size, size), arb_mat(size, 1, [1] + [0] * len(pivots))
    for k in range(1, size):
        coefficients = (arb_mat(_terms(k)[0]) * column).entries()
        row = coefficients[::2]
        for j, odd in enumerate(coefficients[1::2]):
            row[j] += odd * pivots[j] / 2
            row[j + 1] += odd / pivots[j] / 2
        for j, entry in enumerate(row):
            growth[k, j] = entry
    # (I + growth)ⁿ by the binomial theorem, which ends early as `growth` is strictly triangular.
    moments = start
    for i in reversed(range(min(n, size - 1))):
        moments = start + growth * moments * (arb(n - i) / (i + 1))
    return moments[size - 1, 0]


def search(_: Theorem, question: Question) -> Choice:
    """Run the recursion in doubles, until a higher order stops helping.

    `logs[p]` is the log of the bound on E‖S‖ᵖ. `shares[p, i]` is its share from the i-th term of
    the binomial theorem.
    """
    rates, n, ell = _rates(question.spectra, rough=True), arb(question.n), float(question.ell)
    relative, log_trace = np.array([float(x / rates[1]) for x in rates]), float(rates[1].log())
    counts = np.arange(_MOST_ORDER)
    steps = np.maximum(float(n) - counts, 0) / (counts + 1)
    logs, shares = np.zeros(2 * _MOST_ORDER + 1), np.zeros((2 * _MOST_ORDER + 1, _MOST_ORDER + 1))
    shares[0, 0], least, order = 1, math.inf, 0
    for k in range(1, _MOST_ORDER + 1):
        p, shift = 2 * k, logs.max()
        weights = _terms(k)[1] @ relative * np.exp(logs[: p - 1] - shift)
        terms = weights @ shares[: p - 1, :-1] * steps
        logs[p] = math.log(total := terms.sum()) + shift + log_trace
        if k > 2 and (logs[p] + ell) / p >= least:
            break
        least, order = (logs[p] + ell) / p, k
        logs[p - 1], shares[p, 1:] = (logs[p - 2] + logs[p]) / 2, terms / total
        shares[p - 1] = (shares[p - 2] * _EARLIER + shares[p] / _EARLIER) / 2
    pivots = [(_EARLIER * arb(x).exp()).mid() for x in np.diff(logs)[: 2 * order : 2].tolist()]
    radius = arb(least).exp() * arb(question.spectra.gram.top).sqrt() / n
    return Choice(radius, {"order": arb(order), "pivots": pivots})


class Moments(NormBound):
    """Markov's inequality for the best even moment."""

    def arguments(self, question: Question, choice: Choice) -> dict[str, Any]:
        values, pivots = super().arguments(question, choice), choice.free["pivots"]
        found = moment(_rates(question.spectra, rough=False), values["n"], pivots)
        return values | {"moment": found}
