"""The tail of an error, with its band, against a claimed bound."""

import textwrap
from collections.abc import Sequence

import numpy as np

from ..falsifier.tail.curve import TailCurve
from ..falsifier.tail.verdict import TailVerdict
from .canvas import Figure, literal, new_figure

_CLAIM = "tab:red"


def tail_figure(curves: Sequence[TailCurve], verdict: TailVerdict, *, title: str = "") -> Figure:
    """The claim is a corner that the tail must stay out of."""
    figure, [axes] = new_figure()
    delta, radii = max(float(verdict.delta), 1e-300), curves[0].radii
    floor, right = delta / 300, max(radii[-1], verdict.radius)
    for curve in curves:
        exact = curve.lower is curve.upper
        [line] = axes.plot(
            curve.radii,
            np.maximum(curve.tail, floor / 10),
            label=curve.method + ("" if exact else ", 95% band"),
        )
        lower = np.maximum(curve.lower, floor / 10)
        if not exact:
            axes.fill_between(curve.radii, lower, curve.upper, color=line.get_color(), alpha=0.2)
    corner = ([verdict.radius, verdict.radius, right], [1, delta, delta])
    axes.plot(*corner, color=_CLAIM, linewidth=1)
    axes.fill_between(
        [verdict.radius, right], delta, 1, color=_CLAIM, alpha=0.1, label="ruled out by the claim"
    )
    claimed = f"radius {verdict.radius:.4g} at δ = {delta:.3g}"
    axes.plot(verdict.radius, delta, "o", color=_CLAIM, label=claimed, clip_on=False)
    axes.set(yscale="log", ylim=(floor, 1.5), xlim=(radii[0], right))
    axes.set(xlabel="t", ylabel=f"P({verdict.error} > t)")
    case = textwrap.fill(f"n = {verdict.n}, {verdict.law}", 60, max_lines=2, placeholder=" ...")
    axes.set_title(literal(f"{title}\n{case}" if title else case), fontsize="medium")
    axes.legend(fontsize="small", loc="best")
    return figure
