"""Error bars for the stages of GLP23's algorithms, with every constant explicit.

The proofs are in docs/proofs/score-lemmas.md.
"""

from sympy import Max, Min, log, sqrt

from ...sources import BOUNDKIT
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity, delta, hold, n, root
from .quantities import (
    L,
    c_frobenius,
    c_norm,
    cov_trace,
    eps_max,
    fisher,
    kappa,
    location_error,
    metric_error,
    r,
    rho,
    t_norm,
    t_trace,
    tau,
)
from .score import REMAINDER, RHO, SCORE_BIAS, SHIFTED_SCALE

theta = Quantity("theta", r"\theta", "any number between 0 and 1", positive=True)
slack = Quantity(
    "slack", r"\eta", "(1 - slack) J <= I_R <= (1 + slack) J in the PSD order", nonnegative=True
)
blocks = Quantity("blocks", "k", "the number of blocks", positive=True, integer=True)
bad = Quantity("bad", "j", "how many block means may stray", nonnegative=True, integer=True)
stray = Quantity("stray", "p", "any p with P(Binomial(blocks, p) > bad) <= delta", positive=True)
size = Quantity("size", "b", "the least number of samples in a block", positive=True, integer=True)
gap = Quantity(
    "gap", "g", "the norm of a subgradient at the estimate; 0 at the exact median", nonnegative=True
)
reach = Quantity("reach", "a", "a bound on sqrt(eps' J eps)", nonnegative=True)
alpha = Quantity("alpha", r"\alpha", nonnegative=True)
v = Quantity("v", "v", positive=True)
c = Quantity("c", "c", positive=True)

_INDEPENDENT = "takes one step on n samples, from a start that is independent of them."

LOCAL_RADIUS_1D = Theorem(
    "local-mle-radius-1d",
    source=BOUNDKIT.at("radius of Algorithm 1"),
    subject=location_error,
    bound=root(REMAINDER / fisher)
    + root(2 * rho * L / (n * fisher))
    + SHIFTED_SCALE * L / (n * r * fisher),
    where={L: log(2 / delta), tau: eps_max**2 / r**2, kappa: Max(1, 1 / (r**2 * fisher)), **RHO},
    setting=f"Algorithm 1 {_INDEPENDENT}",
    note="It is Lemma A.1 of GLP23 with constants, and with no condition on n, r or the start.",
)

LOCAL_RADIUS = Theorem(
    "local-mle-radius",
    source=BOUNDKIT.at("radius of Algorithm 3"),
    subject=metric_error,
    bound=SCORE_BIAS.bound
    + root(v * t_trace)
    + 4 * root(v * t_norm * L)
    + 16 * c * c_norm * L
    + Min(4 * c * c_frobenius * sqrt(L), 8 * c**2 * c_frobenius**2 * L / root(v * t_trace)),
    where={
        L: log(2 / delta),
        **RHO,
        v: rho / (n * hold(1 - theta)),
        c: SHIFTED_SCALE / (n * theta),
    },
    assumes=[theta < 1, kappa >= 1, t_trace >= t_norm, c_frobenius >= c_norm],
    setting=f"Algorithm 3 {_INDEPENDENT}",
    note="It is Lemmas B.13 and B.14 of GLP23 with constants: the first term bounds the bias, and "
    "the rest is Theorem 5.1 for a (v T, c C)-subgamma vector. `estimators.location_radius` uses "
    "sharper bounds on that vector's norm.",
)

INEXACT_STEP_BIAS = Theorem(
    "inexact-step-bias",
    source=BOUNDKIT.at("X2 for an estimated Fisher matrix"),
    form="upper",
    subject=Quantity(
        "bias",
        r"\lVert\mathbb{E}\,J^{-1} s(X - \varepsilon) - \varepsilon\rVert_M",
        "the bias of one step, |E J^-1 s(X - eps) - eps|_M",
    ),
    bound=root((1 + slack) * t_norm * REMAINDER) + slack * reach * sqrt(t_norm),
    setting="Algorithm 3 uses an estimate J in place of I_R, and so does T.",
)

GEOMETRIC_MEDIAN = Theorem(
    "geometric-median-of-means",
    source=BOUNDKIT.at("radius of the geometric median of means"),
    subject=Quantity("error", r"\lVert\hat\mu - \mu\rVert_2", "the mean's Euclidean error"),
    bound=root(cov_trace / (size * stray * hold(1 - alpha**2))),
    where={alpha: (bad + gap) / (blocks - bad)},
    assumes=[2 * bad + gap < blocks, stray < 1],
    setting="The estimate is the geometric median of the means of disjoint blocks of samples.",
    note="It is the argument of Minsker (Bernoulli 21, 2015), with an exact binomial tail.",
)
