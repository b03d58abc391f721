"""The figure of GLP23, Section 6."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .canvas import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from estimators.experiments.section6 import Section6

_LABELS = {
    "smoothed": ("smoothed, one step", r"$\sqrt{\mathrm{Tr}\,I_R^{-1}}$"),
    "sample mean": ("sample mean", r"$\sqrt{\mathrm{Tr}\,\Sigma}$"),
    "Newton": ("ten steps, no smoothing", r"$\sqrt{\mathrm{Tr}\,I^{-1}}$"),
}


def section6_figure(result: Section6) -> Figure:
    """Each estimator's scaled error against n, with the limit that theory gives it."""
    figure, [panel] = new_figure()
    for name, errors in result.errors.items():
        (label, limit), (low, high) = _LABELS[name], np.quantile(errors, [0.25, 0.75], axis=1)
        [line] = panel.loglog(result.sizes, result.medians[name], "o-", label=label)
        colour = line.get_color()
        panel.fill_between(result.sizes, low, high, color=colour, alpha=0.15, linewidth=0)
        panel.axhline(result.limits[name], color=colour, linestyle=":")
        panel.text(
            1.01,
            result.limits[name],
            limit,
            color=colour,
            verticalalignment="center",
            transform=panel.get_yaxis_transform(),
        )
    panel.set(
        xlabel="sample size $n$",
        ylabel=r"$\sqrt{n}\,\times$ error (median and quartiles)",
        title="A Gaussian mixture in 20 dimensions (GLP23, Section 6)",
    )
    panel.legend(frameon=False, loc=(0.02, 0.1))
    return figure
