"""Figures for `boundkit mean` and `boundkit hellinger`."""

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
from ..numerics.floats import Array
from ..numerics.inputs import decimal_text
from .canvas import Axes, Figure, literal, new_figure

_POINTS = 801
_MOST_STEMS = 60
_PEAK = 30
_STYLES: tuple[dict[str, Any], ...] = ({"color": "C0"}, {"color": "C3", "linestyle": "--"})
_PARTNERS = {"repaired": ("C2", ":"), "sharp": ("C1", "-."), "optimal": ("C3", "--")}


def mean_figure(found: Overview, curve: Array, name: str) -> Figure:
    """p beside its partner, the partners' ratios to p, and eps against n from `error_curve`."""
    figure, (laws, ratios, errors) = new_figure(3)
    p, best = found.law, found.best
    figure.suptitle(literal(f"{name}, n = {found.n:.6g}, δ = {decimal_text(found.delta, 6)}"))
    shown = [(p, "p"), *([(best.law, f"q, the {best.method} partner")] if best else [])]
    _draw_laws(laws, shown, _window([p], 0.005))
    laws.set_title("p against q")

    tail = min(max(float(found.terms.trimmed.mass) / 4, 1e-12), 0.005)
    x = _grid(p, _window([p], tail))
    for method, (colour, style) in _PARTNERS.items():
        if pair := found.partners[method]:
            marker = "o" if len(x) <= _MOST_STEMS else None
            ratios.plot(x, pair.law.ratio(x), style, color=colour, marker=marker, label=method)
    ratios.axhline(1, color="C0", linewidth=0.8, label="p itself")
    ratios.set(xlabel="x", ylabel="dq/dp", title="How each partner reweights p")
    ratios.legend()

    n, eps, bias, spread = np.where(curve > 0, curve, np.nan).T
    errors.plot(n, eps, color="C0", label="ε")
    for y, style, label in ((bias, ":", "bias term"), (spread, "--", "spread term")):
        if np.isfinite(y).any():
            errors.plot(n, y, style, color="gray", linewidth=1, label=label)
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
    errors.legend()
    return figure


def hellinger_figure(
    laws: Sequence[Law], names: Sequence[str], found: SampleSizes, curves: Array, delta: Fraction
) -> Figure:
    """The two laws, and the bounds on a test's error against n from `error_curves`."""
    figure, (left, right) = new_figure(2)
    labels = [literal(textwrap.fill(name, 45)) for name in names]
    _draw_laws(left, list(zip(laws, labels, strict=True)), _window(laws, 0.005))
    left.set_title(f"H² = {found.hellinger_squared.text(6)}")
    n, floor, ceiling = curves.T
    right.plot(n, ceiling, color="C2", label="the likelihood-ratio test errs at most")
    right.plot(n, floor, color="C3", label="every test errs at least")
    least = max(float(delta), 1e-290)
    right.axhline(least, color="gray", linestyle=":", label=f"δ = {decimal_text(delta, 6)}")
    right.set_ylim(least / 100, 1.5)
    right.set(yscale="log", xlabel="n", ylabel="the larger error probability")
    right.set_title("Telling the two apart")
    right.legend()
    return figure


def _window(laws: Sequence[Law], tail: float) -> tuple[float, float]:
    """An interval that holds all but `tail` of each law on each side, and any few atoms."""
    ends = [x for p in laws for x in (p.quantile(tail), p.upper_quantile(tail))]
    ends += [x for p in laws if len(p.atoms) <= _MOST_STEMS for x in p.atoms.points]
    low, high = float(min(ends)), float(max(ends))
    if not (np.isfinite(high - low) and max(-low, high) < 1e300):
        raise InputError("a law outside the range of doubles cannot be drawn; change its units")
    return low, high


def _grid(p: Law, window: tuple[float, float]) -> Array:
    if not p.has_density and len(p.atoms) <= _MOST_STEMS:
        return p.atoms.points
    return np.linspace(*window, _POINTS)


def _draw_laws(axes: Axes, laws: Sequence[tuple[Law, str]], window: tuple[float, float]) -> None:
    """Densities as curves, few atoms as stems, and many atoms as a histogram."""
    x, kinds, floors = np.linspace(*window, _POINTS), set(), []
    for (p, label), style, marker in zip(laws, _STYLES, "ox", strict=False):
        if p.has_density:
            axes.plot(x, density := p.pdf(x), label=label, **style)
            peak, typical = density.max(), np.median(density)
            if peak > _PEAK * typical > peak / _PEAK**4:
                floors.append(typical / _PEAK)
            kinds.add("density")
        if not p.atoms:
            continue
        points, masses = p.atoms.points, p.atoms.masses
        masses = masses * p.ratio(points) if isinstance(p, Reweighted) else masses
        named: dict[str, Any] = {} if p.has_density else {"label": label}
        inside = (points >= window[0]) & (points <= window[1])
        if np.count_nonzero(inside) <= _MOST_STEMS:
            axes.vlines(points[inside], 0, masses[inside], linewidth=0.8, **style)
            axes.plot(points[inside], masses[inside], marker, color=style["color"], **named)
            kinds.add("mass")
        else:
            heights, edges = np.histogram(points, _MOST_STEMS, window, weights=masses)
            axes.stairs(heights / np.diff(edges), edges, **style, **named)
            kinds.add("density")
    axes.set(xlabel="x", ylabel=", or ".join(sorted(kinds)))
    if floors:  # a pole or a long tail would flatten the rest
        axes.set_yscale("log")
        axes.set_ylim(min(floors), 3 * max(axes.dataLim.y1, *floors))
    elif not any(p.has_density for p, _ in laws):
        axes.set_yscale("log")
    axes.legend()
