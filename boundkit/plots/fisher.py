"""The smoothed Fisher information I_r against r."""

import numpy as np

from ..laws.smoothing.fisher import FisherCurve
from .canvas import Figure, literal, new_figure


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
