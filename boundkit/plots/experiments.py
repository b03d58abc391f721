"""The figures of GLP23's experiments."""

import numpy as np

from estimators.experiments.sawtooth import MODEL, SawtoothRuns
from estimators.experiments.section6 import Section6

from ..laws.convert import law
from .canvas import Figure, new_figure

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


def sawtooth_figure(result: SawtoothRuns) -> Figure:
    """The density, and each estimator's scaled error against n."""
    figure, [left, right] = new_figure(2)
    x = np.linspace(-3, 3, 2401)
    left.plot(x, law(MODEL).pdf(x), linewidth=1)
    left.set(xlabel="$x$", ylabel="density", title=MODEL)
    n, _, _, tuned, schedule, mean, _ = zip(*result.figures, strict=True)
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
    right.set_yticks([0.1, 0.2, 0.5], ["0.1", "0.2", "0.5"])
    right.set_yticks([], minor=True)
    right.legend(frameon=False, loc=(0.02, 0.1))
    return figure
