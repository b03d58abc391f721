"""The settings on which the norm bounds are measured. No bound was tuned to the held-out ones."""

import itertools
import math
from typing import NamedTuple

import numpy as np

import boundkit as bk

_J = np.arange(1.0, 201)

SPECTRA = {
    "ten ones": np.ones(10),
    "200 ones": np.ones(200),
    "1/j": 1 / _J,
    "1/j²": 1 / _J**2,
    "2⁻ʲ": 2.0 ** -np.arange(1000),
}
HELD_OUT_SPECTRA = {
    "three ones": np.ones(3),
    "25 and 49 ones": np.r_[25.0, np.ones(49)],
    "1/√j": 1 / np.sqrt(np.arange(1.0, 501)),
    "0.8ʲ": 0.8 ** np.arange(60),
    "a ramp of 40": np.linspace(1, 0.025, 40),
}


class Setting(NamedTuple):
    """A question. `scale` is B under the form "bounded", and c under "glp23" and "bernstein"."""

    spectrum: str
    sigma: np.ndarray
    form: str
    scale: float
    n: int
    delta: float

    def vector(self):
        if self.form == "bounded":
            return bk.Subgamma.from_bounded(covariance=self.sigma, bound=self.scale)
        build = bk.Subgamma.from_glp23 if self.form == "glp23" else bk.Subgamma
        return build(sigma=self.sigma, c=self.scale)

    @property
    def asked(self):
        return {"n": self.n, "delta": self.delta}

    def __str__(self):
        return f"{self.spectrum}, {self.form} {self.scale:.3g}, n = {self.n}, δ = {self.delta:g}"


def grid(form, spectra, ratios, sizes, deltas):
    """The ratios are B/√Tr Σ for bounded vectors, and c/√‖Σ‖ for the others."""
    unit = np.sum if form == "bounded" else np.max
    return [
        Setting(name, sigma, form, ratio * math.sqrt(unit(sigma)), n, delta)
        for (name, sigma), ratio, n, delta in itertools.product(
            spectra.items(), ratios, sizes, deltas
        )
    ]


BOUNDED = grid("bounded", SPECTRA, (1.5, 5, 30), (30, 1000, 10**5), (1e-2, 1e-9))
GLP23, BERNSTEIN = (
    grid(form, SPECTRA, (0.3, 3), (1, 30, 10**4), (1e-2, 1e-9)) for form in ("glp23", "bernstein")
)

HELD_OUT_BOUNDED = grid("bounded", HELD_OUT_SPECTRA, (1.2, 3, 15), (50, 3000, 10**6), (0.05, 1e-6))
HELD_OUT_GLP23, HELD_OUT_BERNSTEIN = (
    grid(form, HELD_OUT_SPECTRA, (0.5, 2), (3, 100, 3000), (0.05, 1e-6))
    for form in ("glp23", "bernstein")
)
