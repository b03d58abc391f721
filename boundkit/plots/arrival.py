"""An interval or a radius, as the data arrive."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from estimators import Estimate

from ..numerics.inputs import decimal_text
from .canvas import Figure, literal, new_figure

_DRIFT = "Early rows contradict the whole: they may be sorted, and then only the last n counts."


def arrival_figure(results: Sequence[Estimate], name: str = "") -> Figure:
    """The results on ever more samples: the limits for numbers, and the radius for vectors."""
    figure, [axes] = new_figure()
    last, n = results[-1], [each.n for each in results]
    holds = "at every n at once" if last.anytime else "at each n by itself"
    label = f"fails with probability at most {decimal_text(last.delta)}, {holds}"
    means = np.array([each.estimate for each in results])
    if last.limits is None:
        radii = np.array([each.radius for each in results], dtype=float)
        drifts = np.linalg.norm(means - means[-1], axis=1) > radii + radii[-1]
        axes.plot(n, radii, "o-", ms=3, label=label)
        axes.set(yscale="log", ylabel="radius")
    else:
        lower, upper = limits = np.array([each.limits for each in results], dtype=float).T
        reach = np.abs(limits[:, -1] - means[-1]).min()
        drifts = (lower > min(upper[-1], means[-1] + 2 * reach)) | (
            upper < max(lower[-1], means[-1] - 2 * reach)
        )
        seen = np.append(limits[np.isfinite(limits)], means)
        margin = np.ptp(seen) / 5 or 1
        view = seen.min() - margin, seen.max() + margin  # a limit that does not exist runs off it
        axes.fill_between(n, *limits.clip(*view), alpha=0.25, linewidth=0, label=label)
        axes.plot(n, means, "o-", ms=3, label="sample mean")
        axes.set(ylabel=literal(f"mean of {name}") if name else "mean", ylim=view)
    axes.set(xscale="log", xlabel="samples so far", title=literal(last.description))
    for before, each in pairwise(results):
        if each.method != before.method:  # the best method depends on n
            axes.axvline(each.n, color="gray", linestyle=":", linewidth=1)
            place: dict[str, Any] = {
                "rotation": 90,
                "ha": "right",
                "va": "bottom",
                "fontsize": "x-small",
            }
            text = f"{before.method} to {each.method}"
            axes.text(each.n, 0.02, text, place, color="gray", transform=axes.get_xaxis_transform())
    if drifts.any():
        figure.suptitle(_DRIFT, color="C3", fontsize="small")
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return figure
