"""The norm bounds against the sample size or the failure probability."""

import numpy as np

from ..bounds.norm.comparison import Comparison
from ..bounds.norm.curves import Curves
from ..errors import InputError
from .canvas import Figure, new_figure

_MOST_RIVALS = 4


def _power(exponent: float) -> str:
    """A power of ten as a label; it may be far outside the range of a double."""
    whole = int(np.floor(exponent + 1e-9))
    if whole >= -3:
        return f"{10**exponent:.3g}"
    return rf"{10 ** (exponent - whole):.3g} \cdot 10^{{{whole}}}".removeprefix(r"1 \cdot ")


def radius_figure(curves: Curves, table: Comparison | None = None) -> Figure:
    """The smallest proven radius, the nearest published bounds, and the Gaussian quantile.

    The second panel has each as a multiple of that radius. With a `table` from the same vector's
    `compare`, the figure shows the lower bound too.
    """
    bounds = {name: y for name, y in curves.radii.items() if name != "gaussian"}
    best, gaussian = np.min(list(bounds.values()), axis=0), curves.radii["gaussian"]
    if not (best.min() > 1e-290 and best.max() < 1e290):
        raise InputError("these radii cannot be drawn on a logarithmic axis")
    figure, [radii, ratios] = new_figure(2)

    def draw(y: np.ndarray, style: str, label: str, width: float = 1.3) -> None:
        shown = np.minimum(y, 1e6 * best)
        radii.plot(curves.x, shown, style, linewidth=width, label=label, zorder=2 + width)
        ratios.plot(curves.x, shown / best, style, linewidth=width, zorder=2 + width)

    alone = next(iter(bounds)) if len(bounds) == 1 else ""
    draw(best, "C0", curves.published.get(alone, alone) or "smallest proven radius", 2.2)
    # Our own bounds lie so near the smallest that they would hide it.
    rivals = [
        x for x in curves.published if x not in (alone, "bound") and (bounds[x] < 20 * best).any()
    ]
    rivals.sort(key=lambda name: np.median(bounds[name] / best))
    for k, name in enumerate(rivals[:_MOST_RIVALS], 1):
        draw(bounds[name], f"C{k}", curves.published[name])
    draw(gaussian, "k:", "Gaussian floor" if curves.is_floor else "normal approximation")
    if table is not None and table.lower_bound is not None:
        lows = [table.lower_radius(n, delta) for n, delta in curves.points]
        draw(np.array(lows), "k--", "lower bound")

    here = float(curves.n) if curves.against == "n" else curves.log10_delta
    answer = np.interp(here, curves.x, best)
    radii.plot([here], [answer], "o", color="C0", zorder=5)
    bottom = max(float(np.fmin(best, gaussian).min()), 1e-4 * best.min())
    radii.set(yscale="log", ylim=(bottom / 1.5, 10 * best.max()), ylabel="radius")
    ratios.set(yscale="log", ylabel="ratio to the proven radius")
    low, high = ratios.get_ylim()
    ticks = [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20]
    ratios.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    ratios.set_yticks([], minor=True)
    ratios.set_ylim(min(max(low, 0.1), 0.65), max(min(high, 20), 1.6))
    for axes in (radii, ratios):
        if curves.against == "n":
            axes.set(xscale="log", xlabel="sample size $n$")
        else:
            axes.set(xlabel=r"failure probability $\delta$", xlim=(0, curves.x.min()))
            axes.xaxis.set_major_formatter("$10^{{{x:g}}}$")
            axes.locator_params(axis="x", integer=True)
    when = ", at every $n$ at once" if table is not None and table.question.anytime else ""
    fixed = rf"$\delta = {_power(curves.log10_delta)}$"
    fixed = fixed if curves.against == "n" else f"$n$ = {curves.n:.10g}"
    figure.suptitle(f"How far the mean of $n$ vectors can stray{when} ({fixed})")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
