"""GLP23 in d dimensions: the results whose constants are hidden. For error bars, see `radii.py`."""

from dataclasses import replace
from functools import partial

from ...sources import GLP23, SCORE_LEMMAS
from ...statements.hidden import RateTheorem, hidden_constant
from ...symbolic.symbols import Quantity, d
from .one_dimension import c_error, c_n
from .quantities import SYMBOLS, metric_error

inverse_trace = Quantity(
    "inverse_trace", r"\mathrm{Tr}(\mathcal{I}_R^{-1})", "the trace of I_R^-1", positive=True
)
inverse_norm = Quantity(
    "inverse_norm", r"\lVert\mathcal{I}_R^{-1}\rVert", "the operator norm of I_R^-1", positive=True
)
_SYMBOLS = [
    *SYMBOLS,
    c_error,
    c_n,
    d,
    inverse_trace,
    inverse_norm,
    hidden_constant("c_bias", r"c_{\mathrm{bias}}", "the O(.) of the bias"),
    hidden_constant("c_eta", r"c_\eta", "how large n must be; it depends on eta"),
    hidden_constant("c_1", "C_1", "the factor of the rate"),
    hidden_constant("c_2", "C_2", "how small delta may be"),
    Quantity("eta", r"\eta", "the slack of the main term", positive=True),
    Quantity("alpha", r"\alpha", "any positive number", positive=True),
    Quantity("d_R", "d_R", positive=True),
    Quantity("d_cov", r"d_\Sigma", positive=True),
    Quantity("growth", "g", positive=True),
]
state = partial(RateTheorem, topic="location", symbols=_SYMBOLS)

_ALGORITHM_4 = (
    "Algorithm 4 estimates the shift of a known law f from n samples, smoothing by R = r^2 Id."
)
_CENTRED = (
    "Departure: the start is the estimated mean minus the mean of f. The paper does not give the "
    "constants, so this is no error bar; see local-mle-radius."
)


def _informal(
    name: str, item: str, about: str, subject: Quantity, trace: str, norm: str
) -> RateTheorem:
    """Theorem 4.1 for a matrix T of the given trace and norm. No norm stands for 1."""
    times, over = (f"{norm}*", f"/{norm}") if norm else ("", "")
    leading = f"sqrt({trace}/n) + 5*sqrt({times}log(4/delta)/n)"
    return state(
        name,
        about=about,
        source=GLP23.at(item),
        subject=subject,
        bound=f"(1 + eta)*{leading}",
        leading=leading,
        where=[f"d_R == {trace}{over}", "d_cov == cov_trace/cov_norm"],
        assumes=[
            "eta < 1",
            "d_R >= 1",
            "d_cov >= 1",
            "r^2 <= cov_norm",
            "n > c_eta*(cov_norm/r^2)^2*(log(2/delta) + d_R + d_cov^2/d_R)",
        ],
        setting=_ALGORITHM_4,
        note=_CENTRED,
    )


THEOREM_4_1 = _informal(
    "global-mle-metric", "Theorem 4.1", "rate in a norm M", metric_error, "t_trace", "t_norm"
)
THEOREM_1_2 = _informal(
    "global-mle-euclidean",
    "Theorem 1.2",
    "rate in the Euclidean norm",
    Quantity("error", r"\lVert\hat\lambda - \lambda\rVert_2", "the location's Euclidean error"),
    "inverse_trace",
    "inverse_norm",
)
COROLLARY_4_2 = _informal(
    "global-mle-mahalanobis",
    "Corollary 4.2",
    "rate in Fisher's norm",
    Quantity(
        "error",
        r"\lVert\hat\lambda - \lambda\rVert_{\mathcal{I}_R}",
        "the location's error, in the norm of I_R",
    ),
    "d",
    "",
)


def _main_terms(log_term: str) -> str:
    return f"(sqrt(t_trace/n) + 4*sqrt(t_norm*{log_term}/n))"


LEMMA_B_13 = state(
    "score-concentration",
    about="noise of one step, as printed",
    source=GLP23.at("Lemma B.13"),
    subject=Quantity(
        "deviation",
        r"\lVert\hat\varepsilon - \mathbb{E}\hat\varepsilon\rVert_M",
        "how far the step lies from its mean, in the norm of M",
    ),
    bound="sqrt(growth*t_trace/n) + 4*sqrt(growth*t_norm*L/n) + 16*c_norm*L/n"
    " + 8*c_frobenius^2*L/(n^(3/2)*sqrt(growth*t_trace))",
    leading=_main_terms("log(2/delta)"),
    where=["L == log(2/delta)", "growth == 1 + c_error*sqrt(tau*log(kappa))"],
    assumes=["tau <= 1/4", "kappa >= 1", "t_trace >= t_norm", "c_frobenius >= c_norm"],
    setting="The step of Algorithm 3 is the mean of I_R^-1 s(X - eps) over n draws X from f_R.",
    note="This is the printed statement, and it is not proved: it rests on Lemma B.5 and on the "
    "subgamma claim of Corollary B.12, which are false. For a proved form, see local-mle-radius.",
)

_LOCAL_RANGE = ["tau <= 1/4", "gamma >= 1", "kappa >= 1", "t_trace >= t_norm"]

LEMMA_B_14 = state(
    "local-mle",
    about="rate of one step, as printed",
    source=GLP23.at("Lemma B.14"),
    subject=metric_error,
    bound=f"(1 + c_error/gamma)*{_main_terms('L')} + c_bias*tau*sqrt(t_norm)",
    leading=_main_terms("log(2/delta)"),
    where=["L == log(2/delta)"],
    assumes=[*_LOCAL_RANGE, "tau*gamma^2*log(kappa)^2 <= 1", "n >= 4*gamma^2*kappa*L"],
    setting="Algorithm 3 takes one step on n samples, from a start that is independent of them, "
    "smoothing by R = r^2 Id.",
    note="The proof needs more than these printed hypotheses; see "
    "local-mle-repaired. For an error bar, see local-mle-radius.",
)

LEMMA_B_14_REPAIRED = replace(
    LEMMA_B_14,
    name="local-mle-repaired",
    about="rate of one step, repaired",
    source=SCORE_LEMMAS.at(),
    assumes=[*_LOCAL_RANGE, "tau*gamma^2*log(3*kappa) <= 1", "n >= gamma^4*kappa*L"],
    note="It follows from local-mle-radius with theta = 1/(2 gamma).",
)

_MEAN_RATE = "sqrt(cov_trace/n) + sqrt(cov_norm*log(1/delta)/n)"

THEOREM_B_15 = state(
    "subgaussian-mean",
    about="rate of the start",
    source=GLP23.at("Theorem B.15"),
    subject=Quantity("error", r"\lVert\hat\mu - \mu\rVert_2", "the mean's Euclidean error"),
    bound=f"c_1*({_MEAN_RATE})",
    leading=_MEAN_RATE,
    assumes=["n > c_2*log(1/delta)/log(2)", "cov_trace >= cov_norm"],
    setting="Some estimator of the mean, running in time O(nd) + poly(d log(1/delta)), achieves "
    "this for every law with a covariance. `estimators.filtered_mean` follows one.",
    note="The paper cites it from Hopkins; Cherapanamjeri, Flammarion and Bartlett; and "
    "Diakonikolas, Kane and Pensia. The leading term is the rate without its factor.",
)

THEOREM_B_16 = state(
    "global-mle",
    about="rate of both stages",
    source=GLP23.at("Theorem B.16"),
    subject=metric_error,
    bound=f"(1 + c_error/gamma)*{_main_terms('log(4/delta)')}",
    leading=_main_terms("log(4/delta)"),
    where=["d_R == t_trace/t_norm", "d_cov == cov_trace/cov_norm"],
    assumes=[
        "d_R >= 1",
        "d_cov >= 1",
        "r^2 < cov_norm",
        "gamma >= 2",
        "gamma <= (n/(d_R + log(1/delta)))^(1/8 - alpha)",
        "alpha < 1/8",
        "n >= c_n*gamma^4*(cov_norm/r^2)^2*(log(4/delta) + d_R + d_cov^2/d_R)",
    ],
    setting=f"{_ALGORITHM_4} Its start uses n/gamma of them.",
    note=_CENTRED,
)
