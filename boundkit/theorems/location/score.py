"""The explicit score lemmas X1 to X6, which hold for every f, d and positive definite R.

They replace Lemmas B.2 to B.12 and Facts A.3 to A.5 of GLP23, whose constants are hidden and of
which several are false as printed. The proofs are in docs/proofs/score-lemmas.md.
"""

from dataclasses import replace
from functools import partial
from math import comb

from sympy import sqrt

from ...errors import InputError
from ...numerics.inputs import count
from ...sources import SCORE_LEMMAS
from ...statements.theorem import Theorem
from ...symbolic.symbols import Quantity
from .quantities import SYMBOLS

_MAX_POWER = 100

_SYMBOLS = [
    *SYMBOLS,
    Quantity("i", "i", "E S(X)^2, which lies between 1/kappa and 1", positive=True),
    Quantity("j", "j", "half the order of the moment, rounded down", positive=True, integer=True),
    Quantity("k", "k", "the order of the moment", positive=True, integer=True),
    Quantity("p", "p", "any exponent, best near log(3 kappa)", positive=True),
    Quantity("t", "t", "the argument of the moment generating function"),
]

SHIFTED_SCALE = sqrt(5) / 3
REMAINDER = "(expm1(tau) - tau)"
# The least of exp((p - 1) tau / 2 + log(3 kappa) / p) over p >= 2. Past tau_0 it is at p = 2.
RHO = [
    "tau_0 == min(tau, log(3*kappa)/2)",
    "rho == exp(sqrt(2*tau_0*log(3*kappa)) + tau/2 - tau_0)",
]

_SMOOTHED = "X is drawn from f_R = f * N(0, R), whose score is s, and eps is a fixed vector."
_DIRECTION = f"{_SMOOTHED} S(x) = v' R^(1/2) s(x) for a unit vector v."
_VARIANCE_RANGE = ["i <= 1", "i*kappa >= 1"]
state = partial(Theorem, topic="score", symbols=_SYMBOLS, setting=_DIRECTION, form="upper")

RATIO_VARIANCE = state(
    "likelihood-ratio-variance",
    about="variance of a likelihood ratio",
    source=SCORE_LEMMAS.at("Lemma X1"),
    subject=Quantity("variance", r"\mathbb{E}\,\zeta^2", "E (f_R(X - eps)/f_R(X) - 1)^2"),
    bound="expm1(tau)",
    setting=_SMOOTHED,
    note="A point mass attains it. It replaces Lemma B.4 of GLP23, which is false.",
)

RATIO_REMAINDER = state(
    "likelihood-ratio-remainder",
    about="remainder of a likelihood ratio",
    source=SCORE_LEMMAS.at("Lemma X1"),
    subject=Quantity(
        "remainder", r"\mathbb{E}\,\Delta^2", "E (f_R(X + eps)/f_R(X) - 1 - eps's(X))^2"
    ),
    bound=REMAINDER,
    setting=_SMOOTHED,
    note="A point mass attains it. It is Lemma B.2 of GLP23 with a constant, and for every tau.",
)

SCORE_BIAS = state(
    "score-bias",
    about="bias of one step",
    source=SCORE_LEMMAS.at("Lemma X2"),
    subject=Quantity(
        "bias",
        r"\lVert\mathbb{E}\,\mathcal{I}_R^{-1} s(X - \varepsilon) - \varepsilon\rVert_M",
        "the bias of one step, |E I_R^-1 s(X - eps) - eps|_M",
    ),
    bound=f"sqrt(t_norm*{REMAINDER})",
    setting=_SMOOTHED,
    note="It is Fact A.3 and Lemma B.3 of GLP23 with a constant, and for every tau.",
)

SCORE_EVEN_MOMENT = state(
    "score-even-moment",
    about="even moments",
    source=SCORE_LEMMAS.at("Lemma X3"),
    subject=Quantity("moment", r"\mathbb{E}\,S(X)^{2j}", "E S(X)^(2j)"),
    bound="factorial(2*j)/(2^j*factorial(j))*i",
    assumes=["i <= 1"],
    note="A point mass attains it. It sharpens Lemma B.7 of GLP23.",
)

SCORE_ODD_MOMENT = state(
    "score-odd-moment",
    about="odd absolute moments",
    source=SCORE_LEMMAS.at("Lemma X3"),
    subject=Quantity("moment", r"\mathbb{E}\lvert S(X)\rvert^{2j+1}", "E |S(X)|^(2j + 1)"),
    bound="sqrt(3)/2*2^j*factorial(j)*i",
    assumes=["i <= 1"],
)

SCORE_MGF = state(
    "score-mgf",
    about="cumulant function",
    source=SCORE_LEMMAS.at("Lemma X3"),
    subject=Quantity("log_mgf", r"\log\mathbb{E}\,e^{t S(X)}", "log E exp(t S(X))"),
    bound="i*t^2/(2*(1 - abs(t)/sqrt(3)))",
    assumes=["i <= 1", "t^2 < 3"],
    note="GLP23 drops the denominator, which is false whenever E S(X)^3 is not 0.",
)

INFLATION = state(
    "score-variance-inflation",
    about="second moment after a shift",
    source=SCORE_LEMMAS.at("Lemma X4"),
    subject=Quantity(
        "inflation",
        r"\mathbb{E}\,S(X + \varepsilon)^2 / \mathbb{E}\,S(X)^2",
        "E S(X + eps)^2 / E S(X)^2",
    ),
    bound="rho",
    where=RHO,
    assumes=["kappa >= 1"],
    note="It replaces Fact A.4 and the upper half of Lemma B.5 of GLP23.",
)

SHIFTED_MOMENT = state(
    "shifted-score-moment",
    about="moments after a shift",
    source=SCORE_LEMMAS.at("Lemma X4"),
    subject=Quantity("moment", r"\mathbb{E}\lvert S(X + \varepsilon)\rvert^k", "E |S(X + eps)|^k"),
    bound="rho*i*sqrt(factorial(2*k)/(3*2^k*factorial(k)))",
    where=RHO,
    assumes=["k >= 2", *_VARIANCE_RANGE],
    note="It replaces Lemmas B.9 to B.11 of GLP23. The first two are false in two dimensions.",
)

SHIFTED_MGF = state(
    "shifted-score-mgf",
    about="cumulant function after a shift",
    source=SCORE_LEMMAS.at("Lemma X4"),
    subject=Quantity(
        "log_mgf",
        r"\log\mathbb{E}\,e^{t (S(X + \varepsilon) - \mathbb{E} S(X + \varepsilon))}",
        "log E exp(t (S(X + eps) - E S(X + eps)))",
    ),
    bound=f"rho*i*t^2/(2*(1 - {SHIFTED_SCALE}*abs(t)))",
    where=RHO,
    assumes=["5*t^2 < 9", *_VARIANCE_RANGE],
    note="It replaces Corollary B.12 of GLP23.",
)

VARIANCE_SHIFT = state(
    "score-variance-shift",
    about="change in the second moment",
    source=SCORE_LEMMAS.at("Lemma X5"),
    subject=Quantity(
        "shift", r"\lvert\mathbb{E}\,S(X + \varepsilon)^2 - i\rvert", "|E S(X + eps)^2 - i|"
    ),
    bound="i*sqrt(exp((p - 1)*tau) - 1)*(3*kappa)^(1/p)",
    assumes=["p >= 2", *_VARIANCE_RANGE],
    note="It replaces Lemma B.5 of GLP23, which is false. For even p, `exact_variance_shift` is "
    "slightly sharper.",
)

FISHER_FLOOR = state(
    "fisher-floor",
    about="least Fisher information",
    source=SCORE_LEMMAS.at("Lemma X6"),
    form="lower",
    subject=Quantity("fisher", r"\mathcal{I}_r", "the smoothed Fisher information"),
    bound="erf(1/sqrt(8))^2/(iqr + r)^2",
    setting="f is any law on the line, smoothed by N(0, r^2).",
    note="It is Fact A.5 of GLP23 with a constant, which is above 0.1466.",
)


def exact_variance_shift(p: int) -> Theorem:
    """X5 for one even p, with the exact p-th central moment of a Gaussian likelihood ratio.

    >>> values = dict(i=0.5, kappa=2, tau=0.01, digits=4)
    >>> exact_variance_shift(4)(**values), VARIANCE_SHIFT(p=4, **values)
    (0.1047, 0.1366)
    """
    p = count(p, "p", least=2, most=_MAX_POWER)
    if p % 2:
        raise InputError(f"p must be even, not {p}")
    terms = (f"{'+-'[m % 2]} {comb(p, m)}*exp({comb(m, 2)}*tau)" for m in range(2, p + 1))
    return replace(
        VARIANCE_SHIFT,
        source=SCORE_LEMMAS.at(f"Lemma X5 with p = {p}"),
        bound=f"i*(3*kappa*({1 - p} {' '.join(terms)}))^(1/{p})",
        assumes=_VARIANCE_RANGE,
        note="",
    )
