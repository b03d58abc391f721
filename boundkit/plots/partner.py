"""Figures for `boundkit mean` and `boundkit hellinger`."""

import math
import textwrap
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ..bounds.mean.overview import Overview
from ..bounds.mean.testing import SampleSizes
from ..errors import InputError
from ..laws.base import Law
from ..laws.reweighted.law import Reweighted
from ..laws.writing import number_text
from ..numerics.floats import Array
from ..numerics.inputs import decimal_text
from ..numerics.panels import Indices
from .canvas import Axes, Figure, literal, new_figure, with_legends

_POINTS = 801
_MOST_STEMS = 60
_BULK = 0.02  # the mass on each side that lies outside a law's bulk
_LONG = 8  # bulks, past which the axis turns logarithmic
_STYLES: tuple[dict[str, Any], ...] = ({"color": "C0"}, {"color": "C3", "linestyle": "--"})
_PARTNERS = {"repaired": ("C2", ":"), "sharp": ("C1", "-."), "optimal": ("C3", "--")}


def mean_figure(found: Overview, curve: Array, name: str) -> Figure:
    """p beside its partner, the partners' ratios to p, and eps against n from `error_curve`."""
    figure, (laws, ratios, errors) = new_figure(3)
    p, best, n = found.law, found.best, decimal_text(Fraction(found.n), 6)
    figure.suptitle(literal(f"{name}, n = {n}, δ = {decimal_text(found.delta, 6)}"))
    # Partners differ from p around the trim radius, so look well past it.
    view = _View([p], min(max(float(found.terms.trimmed.mass) / 100, 1e-100), 1e-4))
    shown = [(p, "p"), *([(best.law, f"q, the {best.method} partner")] if best else [])]
    view.draw(laws, shown)
    laws.set_title("p against q")

    stems = not p.has_density and len(view.atoms(p)) <= _MOST_STEMS
    x = p.atoms.points[view.atoms(p)] if stems else view.x
    for (method, (colour, style)), marker in zip(_PARTNERS.items(), "s^x", strict=True):
        if pair := found.partners[method]:
            form = marker if stems else style
            ratios.plot(x - view.origin, pair.law.ratio(x), form, color=colour, label=method)
    ratios.axhline(1, color="C0", linewidth=0.8)
    view.label(ratios)
    ratios.set(ylabel="dq/dp", title="How each partner reweights p", xlim=laws.get_xlim())
    mean, radius = float(found.terms.trimmed.mean) - view.origin, float(found.terms.trimmed.radius)
    for axes in (laws, ratios):
        low, high = axes.get_xlim()
        for start, stop in ((low, mean - radius), (mean + radius, high)):
            if start < stop and best:
                axes.axvspan(start, stop, color="gray", alpha=0.12, linewidth=0)
        axes.set_xlim(low, high)
    for band in ratios.patches[:1]:
        band.set_label("trimmed by ε")

    sizes, eps, bias, spread = np.where(curve > 0, curve, np.nan).T
    errors.plot(sizes, eps, color="C0", label="ε")
    if np.isfinite(bias).any() and np.isfinite(spread).any():
        errors.plot(sizes, bias, ":", color="gray", linewidth=1, label="bias term")
        errors.plot(sizes, spread, "--", color="gray", linewidth=1, label="spread term")
    marks = (
        (found.radius, "v", "C2", "upper bound, on p"),
        (found.lower_bound, "^", "C3", "lower bound, on p or q"),
    )
    for bound, marker, colour, label in marks:
        if bound is not None and 0 < float(bound) < np.inf:
            errors.plot(float(found.n), float(bound), marker, color=colour, label=label)
    errors.set(xscale="log", xlabel="n", ylabel="error", title="ε against n")
    if np.isfinite(eps).any():
        errors.set(yscale="log")
        errors.set_ylim(bottom=max(errors.get_ylim()[0], np.nanmin(eps) / 10))
    else:
        errors.set(title="ε is 0 at every n", xticks=[], yticks=[])
    return with_legends(figure)


def hellinger_figure(
    laws: Sequence[Law], names: Sequence[str], found: SampleSizes, curves: Array, delta: Fraction
) -> Figure:
    """The two laws, and the bounds on a test's error against n from `error_curves`."""
    figure, (left, right) = new_figure(2)
    labels = [literal(textwrap.fill(name, 45)) for name in names]
    _View(laws, 1e-4).draw(left, list(zip(laws, labels, strict=True)))
    left.set_title(f"H² = {found.hellinger_squared.text(6)}")
    n, floor, ceiling = curves.T
    form = ".-" if len(n) <= _MOST_STEMS else "-"
    right.plot(n, ceiling, form, color="C2", label="the likelihood-ratio test errs at most")
    right.plot(n, floor, form, color="C3", label="every test errs at least")
    least = max(float(delta), 1e-290)
    right.axhline(least, color="gray", linestyle=":", label=f"δ = {decimal_text(delta, 6)}")
    right.set_ylim(least / 100, 1.5)
    right.set(yscale="log", xlabel="n", ylabel="the larger error probability")
    right.set_title("Telling the two apart")
    return with_legends(figure, ncols=1)


class _View:
    """The x axis for some laws. It holds all but `tail` of each on each side, and any few atoms.

    It is measured from `origin` if they lie far from 0, and is logarithmic past a long tail's bulk.
    """

    def __init__(self, laws: Sequence[Law], tail: float) -> None:
        ends = [x for p in laws for x in (p.quantile(tail), p.upper_quantile(tail))]
        ends += [x for p in laws if len(p.atoms) <= _MOST_STEMS for x in p.atoms.points]
        low, high = float(min(ends)), float(max(ends))
        if not max(-low, high) < 1e300:
            raise InputError("a law outside the range of doubles cannot be drawn; change its units")
        bulk = [x for p in laws for x in (p.quantile(_BULK), p.upper_quantile(_BULK))]
        width, middle = float(np.ptp(bulk)) or high - low or 1, float(laws[0].quantile(0.5))
        long = high - low > _LONG * width
        power = round(math.log10(width / 4))
        self.origin = round(middle, -power) if abs(middle) > (10 if long else 1000) * width else 0.0
        self.tail, self.width, self.unit = tail, width, 10.0**power if long else None
        unit = self.unit or 1e3 * width
        first, last = (math.asinh((end - self.origin) / unit) for end in (low, high))
        steps = np.linspace(first, last, _POINTS)
        self.steps = (self.origin + unit * np.sinh(steps)).clip(low, high)
        self.steps[[0, -1]] = low, high
        # A narrow part could lie between two steps.
        levels = np.linspace(0.001, 0.999, 101)
        x = [part.quantile(levels) for p in laws if p.has_density for _, part in p.components[:50]]
        self.x = np.unique(np.append(self.steps, x).clip(low, high))

    def atoms(self, p: Law) -> Indices:
        """The numbers of the atoms in view."""
        return np.flatnonzero((p.atoms.points >= self.x[0]) & (p.atoms.points <= self.x[-1]))

    def label(self, axes: Axes) -> None:
        shift = f" {'−+'[self.origin < 0]} {number_text(Fraction(repr(abs(self.origin))))}"
        axes.set_xlabel("x" + shift * bool(self.origin))
        if self.unit:
            axes.set_xscale("asinh", linear_width=self.unit)
            low, high = axes.get_xlim()
            decades = math.ceil(math.log10(max(-low, high) / self.unit))
            step = 1 + decades * (1 + (-low > self.unit < high)) // 8
            ticks = self.unit * 10.0 ** np.arange(step - 1 if decades > 3 else 0, decades, step)
            axes.set_xticks([x for x in (*-ticks, 0, *ticks) if low <= x <= high])
            axes.set_xticks([], minor=True)

    def draw(self, axes: Axes, laws: Sequence[tuple[Law, str]]) -> None:
        """Densities as curves, few atoms as stems, and many atoms as a histogram."""
        kinds, heights = set(), []
        for (p, label), style, marker in zip(laws, _STYLES, "ox", strict=False):
            if p.has_density:
                heights.append(p.pdf(self.x))
                axes.plot(self.x - self.origin, heights[-1], label=label, **style)
                kinds.add("density")
            if not (inside := self.atoms(p)).size:
                continue
            x, masses = p.atoms.points[inside], p.atoms.masses[inside]
            masses = masses * p.ratio(x) if isinstance(p, Reweighted) else masses
            named: dict[str, Any] = {} if p.has_density else {"label": label}
            if len(x) <= _MOST_STEMS:
                heights.append(masses)
                axes.vlines(x - self.origin, 0, masses, linewidth=0.8, alpha=0.6, **style)
                axes.plot(x - self.origin, masses, marker, color=style["color"], **named)
                kinds.add("mass")
            else:
                # Each bar starts at an atom, so that none is empty and a lattice gives no ripple.
                starts = np.unique(x.searchsorted(self.steps[:-1:16]).clip(max=len(x) - 1))
                edges = np.append(x[starts], 2 * x[-1] - x[-2])
                heights.append(np.add.reduceat(masses, starts) / np.diff(edges))
                axes.stairs(heights[-1], edges - self.origin, baseline=None, **style, **named)
                kinds.add("density")
        self.label(axes)
        axes.set_ylabel(", or ".join(sorted(kinds)))
        seen = [y[(y > 0) & (y < np.inf)] for y in heights]
        top = max(y.max(initial=0) for y in seen)
        # A pole would flatten the rest, and so would a light tail beside a heavy one.
        if any(np.isinf(p.pdf(np.array(p.support, float))).any() for p, _ in laws):
            top = min(top, 1000 / self.width)
        floor = self.tail / 100 * min(1 / (np.ptp(self.x) or 1), top)
        floor = max(floor, min(y.min(initial=top) for y in seen))
        flat = top < 10 * floor
        axes.set(yscale="linear" if flat else "log", ylim=(0 if flat else floor / 2, 1.5 * top))
