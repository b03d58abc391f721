"""The radius for every n, of docs/proofs/anytime.md."""

from .. import inequality, step
from ..claims import Findings


@step("Any time")
def determinants() -> Findings:
    """−log(1 − xa)/a rises with a. It is convex for x > 0, and above its chord for x < 0."""
    where = ["f(a) == -log(1 - x*a)/a", "a > 0", "x*a < 1"]
    yield inequality("f'(a) >= 0", where)
    yield inequality("x*f''(a) >= 0", where)
    yield inequality("-log(1 - x*a)/a >= (1 - a)*x - a*log(1 - x)", ["x < 0", "0 < a <= 1"])


@step("Any time")
def both_signs() -> Findings:
    """Cantelli's inequality, used for w + ξ and for w − ξ, leaves the chance (q² − 1)/(q² + 1)."""
    yield inequality("1 - 2/(1 + q^2) == (q^2 - 1)/(q^2 + 1)")
    yield inequality("cosh(p) >= 1")


@step("Any time")
def bounded_vectors() -> Findings:
    """The chord of exp, the rise of (eᵖ − 1 − p)/p², the variance of ‖y‖², and two tangents."""
    yield inequality("exp(z) <= 1 + z*(exp(b) - 1)/b", ["0 <= z <= b", "b > 0"])
    yield inequality("diff((exp(p) - 1 - p)/p^2, p) >= 0", ["p != 0"])
    yield inequality("z*(1 - z) <= min(T, 1/2)*(1 - min(T, 1/2))", ["0 <= z <= T"])
    yield inequality("sqrt(a) <= (1 + a)/2", ["a >= 0"])
    yield inequality("log(1 + X) <= log(1 + Y) + (X - Y)/(1 + Y)", ["X >= 0", "Y >= 0"])


@step("Any time")
def weights() -> Findings:
    """The weights of the priors are the steps of a falling function, and add up to 1."""
    G = "G(x) == 2/(2 + x + 2*x^2)"
    yield inequality("G'(x) <= 0", [G, "x >= 0"])
    yield inequality("sum(G(i/l) - G((i + 1)/l), i, 0, inf) == 1", [G, "l > 0"])
