"""Error bars for the stages of GLP23's algorithms, with every constant explicit.

The proofs are in docs/proofs/score-lemmas.md.
"""

from functools import partial

from ...sources import SCORE_LEMMAS
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import SYMBOLS, location_error, metric_error
from .score import REMAINDER, RHO, SHIFTED_SCALE

_SYMBOLS = [
    *SYMBOLS,
    Quantity("theta", r"\theta", "any number between 0 and 1", positive=True),
    Quantity(
        "slack", r"\eta", "(1 - slack) J <= I_R <= (1 + slack) J in the PSD order", nonnegative=True
    ),
    Quantity("blocks", "k", "the number of blocks", positive=True, integer=True),
    Quantity("bad", "j", "how many block means may stray", nonnegative=True, integer=True),
    Quantity("stray", "p", "any p with P(Binomial(blocks, p) > bad) <= delta", positive=True),
    Quantity("size", "b", "the least number of samples in a block", positive=True, integer=True),
    Quantity(
        "gap",
        "g",
        "the norm of a subgradient at the estimate; 0 at the exact median",
        nonnegative=True,
    ),
    Quantity("reach", "a", "a bound on sqrt(eps' J eps)", nonnegative=True),
    Quantity("alpha", nonnegative=True),
    Quantity("v", positive=True),
    Quantity("c", positive=True),
]

_INDEPENDENT = "takes one step on n samples, from a start that is independent of them."
state = partial(Theorem, topic="location", symbols=_SYMBOLS, source=SCORE_LEMMAS.at())

LOCAL_RADIUS_1D = state(
    "local-mle-radius-1d",
    about="radius of one step on the line",
    subject=location_error,
    bound=f"sqrt({REMAINDER}/fisher) + sqrt(2*rho*L/(n*fisher)) + {SHIFTED_SCALE}*(L/(n*r*fisher))",
    where=["L == log(2/delta)", "tau == eps_max^2/r^2", "kappa == max(1, 1/(r^2*fisher))", *RHO],
    setting=f"Algorithm 1 {_INDEPENDENT}",
    note="It is Lemma A.1 of GLP23 with constants, and with no condition on n, r or the start.",
)

LOCAL_RADIUS = state(
    "local-mle-radius",
    about="radius of one step",
    subject=metric_error,
    bound=f"sqrt(t_norm*{REMAINDER}) + sqrt(v*t_trace) + 4*sqrt(v*t_norm*L) + 16*c*c_norm*L"
    " + min(4*c*c_frobenius*sqrt(L), 8*c^2*c_frobenius^2*L/sqrt(v*t_trace))",
    where=[
        "L == log(2/delta)",
        *RHO,
        "v == rho/(n*(1 - theta))",
        f"c == {SHIFTED_SCALE}*(1/(n*theta))",
    ],
    assumes=["theta < 1", "kappa >= 1", "t_trace >= t_norm", "c_frobenius >= c_norm"],
    setting=f"Algorithm 3 {_INDEPENDENT}",
    note="It is Lemmas B.13 and B.14 of GLP23 with constants: the first term bounds the bias, and "
    "the rest is Theorem 5.1 for a (v T, c C)-subgamma vector. `estimators.location_radius` uses "
    "sharper bounds on that vector's norm.",
)

INEXACT_STEP_BIAS = state(
    "inexact-step-bias",
    about="bias with an estimated I_R",
    source=SCORE_LEMMAS.at("Lemma X2"),
    form="upper",
    subject=Quantity(
        "bias",
        r"\lVert\mathbb{E}\,J^{-1} s(X - \varepsilon) - \varepsilon\rVert_M",
        "the bias of one step, |E J^-1 s(X - eps) - eps|_M",
    ),
    bound=f"sqrt((1 + slack)*t_norm*{REMAINDER}) + slack*reach*sqrt(t_norm)",
    setting="Algorithm 3 uses an estimate J in place of I_R, and so does T.",
)

GEOMETRIC_MEDIAN = state(
    "geometric-median-of-means",
    about="radius of a start",
    subject=Quantity("error", r"\lVert\hat\mu - \mu\rVert_2", "the mean's Euclidean error"),
    bound="sqrt(cov_trace/(size*stray*(1 - alpha^2)))",
    where=["alpha == (bad + gap)/(blocks - bad)"],
    assumes=["2*bad + gap < blocks", "stray < 1"],
    setting="The estimate is the geometric median of the means of disjoint blocks of samples.",
    note="It is the argument of Minsker (Bernoulli 21, 2015), with an exact binomial tail.",
)
