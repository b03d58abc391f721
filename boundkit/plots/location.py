"""Figures of smoothing: I_r against r, and the sawtooth experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .canvas import literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from estimators.experiments.sawtooth import SawtoothRuns

    from ..laws.smoothing.fisher import FisherCurve


def fisher_figure(curve: FisherCurve, *, name: str, r: float, marks: list[float]) -> Figure:
    """The curve under its ceiling 1/r², with the values `marks` at the radius r."""
    figure, [panel] = new_figure()
    if np.array_equal(curve.least, curve.greatest):
        panel.loglog(curve.r, curve.least, label="$I_r$")
    else:
        panel.loglog(curve.r, curve.greatest, label="greatest eigenvalue of $I_R$")
        panel.loglog(curve.r, curve.least, label="least eigenvalue of $I_R$")
    if r > 0:
        panel.plot([r] * len(marks), marks, "ko", label=f"$r$ = {r:g}")
    elif np.isfinite(marks).all():
        panel.hlines(marks, curve.r[0], curve.r[-1], "k", "--", label="no smoothing")
    panel.set_ylim(panel.get_ylim()[0], 2 * panel.get_ylim()[1])
    panel.loglog(curve.r, curve.r**-2.0, ":", color="grey", label="$1/r^2$, an upper bound")
    panel.set(xlabel="smoothing radius $r$", ylabel="smoothed Fisher information")
    panel.set_title(literal(name), wrap=True)
    panel.legend(frameon=False, loc="lower left")
    return figure


def sawtooth_figure(result: SawtoothRuns) -> Figure:
    """The density, and each estimator's scaled error against n."""
    figure, [left, right] = new_figure(2)
    x = np.linspace(-3, 3, 2401)
    left.plot(x, result.law.pdf(x), linewidth=1)
    left.set(xlabel="$x$", ylabel="density", title=str(result.law))
    n, _, _, tuned, schedule, mean, _ = zip(*result.results, strict=True)
    right.loglog(n, tuned, "o-", label="smoothed, $r$ tuned for the radius")
    right.loglog(n, schedule, "s-", label="Algorithm 2, $r \\propto n^{-1/8}$")
    right.loglog(n, mean, "^-", label="sample mean")
    right.axhline(result.gaussian_limit, color="grey", linestyle=":", label="a Gaussian")
    right.axhline(result.fisher_limit, color="grey", linestyle="--", label="Cramér-Rao limit")
    right.set(
        xlabel="sample size $n$",
        ylabel=r"$\sqrt{n}\,\times$ median error",
        title="The teeth help only once $n$ is large",
    )
    right.legend(frameon=False, loc=(0.02, 0.1))
    return figure
