"""The smoothed Fisher information I_r against r."""

import numpy as np

from ..numerics.floats import Array
from .canvas import Figure, literal, new_figure


def fisher_figure(curve: Array, *, name: str, r: float, marks: list[float]) -> Figure:
    """The curve under its ceiling 1/r², with the values `marks` at the radius r."""
    figure, [panel] = new_figure()
    radii, least, greatest = curve.T
    if np.array_equal(least, greatest):
        panel.loglog(radii, least, label="$I_r$")
    else:
        panel.loglog(radii, greatest, label="greatest eigenvalue of $I_R$")
        panel.loglog(radii, least, label="least eigenvalue of $I_R$")
    if r > 0:
        panel.plot([r] * len(marks), marks, "ko", label=f"$r$ = {r:g}")
    elif np.isfinite(marks).all():
        panel.hlines(marks, radii[0], radii[-1], "k", "--", label="no smoothing")
    panel.set_ylim(panel.get_ylim()[0], 2 * panel.get_ylim()[1])
    panel.loglog(radii, radii**-2.0, ":", color="grey", label="$1/r^2$, an upper bound")
    panel.set(xlabel="smoothing radius $r$", ylabel="smoothed Fisher information")
    panel.set_title(literal(name), wrap=True)
    panel.legend(frameon=False, loc="lower left")
    return figure
