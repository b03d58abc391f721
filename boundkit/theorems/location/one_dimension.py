"""GLP23 in one dimension: Theorem 1.1 and Lemma A.1. For error bars, see `radii.py`."""

from functools import partial

from ...sources import GLP23
from ...statements.hidden import RateTheorem, hidden_constant
from .quantities import SYMBOLS, location_error

c_error = hidden_constant("c_error", r"c_{\mathrm{error}}", "the O(.) in the bound")
c_n = hidden_constant("c_n", "c_n", "how large n must be")
_SYMBOLS = [*SYMBOLS, c_error, c_n, hidden_constant("c_r", "c_r", "how large r must be")]

_GAUSSIAN_TAIL = "sqrt(2*L/(n*fisher))"
_LEADING = _GAUSSIAN_TAIL.replace("L", "log(2/delta)")
state = partial(
    RateTheorem, topic="location", symbols=_SYMBOLS, subject=location_error, leading=_LEADING
)

THEOREM_1_1 = state(
    "global-mle-1d",
    about="rate of both stages on the line",
    source=GLP23.at("Theorem 1.1"),
    bound=f"(1 + c_error*(L/n)^(1/10))*{_GAUSSIAN_TAIL}",
    where=["L == log(2/delta)"],
    assumes=["delta <= 1/2", "n >= c_n*L", "iqr > 0", "r >= c_r*(L/n)^(1/8)*iqr"],
    setting="Algorithm 2 estimates the shift of a known law f on the line from n samples.",
    note="Departure: the start is centred by the model's quantile, and the quantile window has "
    "the exponent 17/40 for 2/5. With the printed window, the proof gives only the exponent 1/20 "
    "for 1/10. The paper does not give the constants, so this is no error bar.",
)

LEMMA_A_1 = state(
    "local-mle-1d",
    about="rate of one step on the line",
    source=GLP23.at("Lemma A.1"),
    bound=f"(1 + c_error/gamma)*{_GAUSSIAN_TAIL}",
    where=["L == log(2/delta)"],
    assumes=[
        f"eps_max >= {_GAUSSIAN_TAIL}",
        "r >= 2*eps_max",
        "gamma >= 1",
        "r^2*sqrt(fisher) >= gamma*eps_max",
        "r^2*sqrt(L/n) >= gamma*eps_max^2",
        "L/n <= 1/gamma^2",
    ],
    setting="Algorithm 1 takes one step on n samples, from a start that is independent of them.",
    note="The paper does not give the constant. For an error bar, see local-mle-radius-1d.",
)
