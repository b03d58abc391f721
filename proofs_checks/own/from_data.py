"""The radius for vectors of docs/proofs/from-data.md."""

from .. import argued, claim, inequality, step
from ..claims import Findings

_PSI = "psi(z) == -log(1 - z) - z"


@claim("Radius from data")
def spectral_radius() -> Findings:
    """The mean of independent vectors in a known ball lies within the spectral radius."""
    yield argued(
        "Ville's inequality for the bets of steps 1 and 2, whose scalar facts are the rows below. "
        "The tests sum its coverage exactly on two and three points."
    )


@step("Radius from data")
def bets_on_the_spectrum() -> Findings:
    """ψ(z)/z² rises, so log(1 − az) ≥ −az − ψ(a)z² for z in [0, 1]."""
    yield inequality("diff(psi(z)/z^2, z) >= 0", [_PSI, "0 < z < 1"])
    yield inequality("log(1 - a*z) >= -a*z - psi(a)*z^2", [_PSI, "0 < a < 1", "0 <= z <= 1"])
    yield inequality("(1 - z)*exp(z) <= 1")


@step("Radius from data")
def bets_on_the_mean() -> Findings:
    """Delyon's inequality, which needs no bound on z."""
    yield inequality("exp(z - z^2/6) <= 1 + z + z^2/3")


@step("Radius from data")
def cost_of_the_prior() -> Findings:
    """(ψ(z) − z²/2)/z³ rises, so the traces of Σ² and Σ³ bound the prior's determinant."""
    yield inequality("diff((psi(z) - z^2/2)/z^3, z) >= 0", [_PSI, "0 < z < 1"])


@step("Radius from data")
def weights() -> Findings:
    """Each family of weights adds up to at most 1, and the sum of Dᵢ²/i is at most 4 log n."""
    yield inequality("sum(1/(k*(k + 1)), k, 1, inf) == 1")
    yield inequality("sum(2/((k + 2)*(k + 3)), k, 0, inf) == 1")
    yield inequality("sum(6/(12 + j^2)^(3/2), j, -180, 24) < 1")
    yield inequality("sum(1/(10 + i^2), i, -inf, inf) < 0.994")
    yield inequality("sum(4/i, i, 2, n) <= 4*log(n)", ["n >= 1"], integer="n")
