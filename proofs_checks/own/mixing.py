"""The norm bounds of docs/proofs/mixing.md."""

from boundkit.theorems.norm.glp23 import MAX_FORM

from .. import claim, inequality, search, step
from ..claims import Findings
from ..glp23.vectors import SPECTRA, STEEP


@claim("Gaussian mixing")
def gaussian() -> Findings:
    """No subgamma vector exceeds the radius from a Gaussian average over {‖Cv‖ ≤ 1}."""
    yield search("attained <= gaussian_mixing", SPECTRA)


@claim("Shifted mixing")
def shifted() -> Findings:
    """No subgamma vector exceeds the radius for the case in which C dominates."""
    yield search("attained <= shifted_mixing", SPECTRA)


@claim("Sphere mixing")
def sphere() -> Findings:
    """No subgamma vector exceeds the radius from an average over a sphere."""
    yield search("attained <= sphere_mixing", SPECTRA)


@step("Subtracted mass")
def subtracted_mass() -> Findings:
    """The stated exponent makes (N − 1)/(G − 1) equal to δ, and that is at most N/G."""
    yield inequality("(N*m/delta - 1)*delta == N - 1", "m == 1 - (1 - delta)/N, N >= 1, delta > 0")
    yield inequality("(N - 1)*G <= N*(G - 1)", ["1 <= N <= G"])


@claim("Rank")
def rank() -> Findings:
    """Sphere mixing holds on the range of Σ, and with the small eigenvalues split off."""
    yield search("attained <= sphere_mixing", STEEP)


@step("Rank")
def split_spectrum() -> Findings:
    """With E g = δg and the slope k, Markov's inequality gives δ at ρ² = x + T/δ."""
    yield inequality("(delta*g + k*T)/(g + k*T/delta) == delta", "g > 0, k > 0, T > 0, delta > 0")


@claim("Max form")
def max_form() -> Findings:
    """The proof of Theorem 5.1 of GLP23 gives the largest of its terms, and not only their sum."""
    yield search(MAX_FORM, SPECTRA, subject="attained")


@step("Sphere mixing")
def debye_expansion() -> Findings:
    """The lower bound on ₀F₁ has the slope zG, which keeps N[zG] ≤ 1. Here z² = S² − ν²."""
    where = [
        "p(S) == nu^2/S^2, h(S) == (5*p(S) - 1)/(8*S^3) - 1/S^4, S > 0, nu > 0",
        "G(S) == 1/(S + nu) - 1/(2*S^2) + h(S)",
    ]
    bound = "S - nu*log((S + nu)/(2*nu)) - log(S/nu)/2 + (3 - 5*p(S) + 12/S)/(24*S)"
    yield inequality(f"diff({bound}, S)/S == G(S)", where)
    yield inequality(
        "(S^2 - nu^2)*(G'(S)/S + G(S)^2 - h(S)^2) + (2*nu + 2)*G(S) - 1"
        " == (30*p(S)^2 - 24*p(S) - 14)/(8*S^3) + (3 - 5*p(S))/S^4",
        where,
    )
    yield inequality(
        "(30*p^2 - 24*p - 14)*S/8 + 3 - 5*p + (1 - p)*((5*p - 1)/8 - 1/S)^2 <= 0",
        ["0 < p <= 1", "S >= 4"],
    )


@step("Sphere mixing")
def isotropic() -> Findings:
    """For a multiple of the identity, y = 1 + a makes log N equal to da/2, with a = ‖Σ‖R²/d."""
    yield inequality("y - 1 - log(y) - log(1 - a/y) == a", ["y == 1 + a", "a > 0"])


@step("Gaussian mixing")
def one_direction() -> Findings:
    """Each eigenvalue l gives one factor of N, and a shift by w gives the factor of (2)."""
    where = ["V ~ norm(0, sqrt(s))", "s > 0"]
    yield inequality("E[exp(l*V^2/2)] == 1/sqrt(1 - s*l)", [*where, "l >= 0", "s*l < 1"])
    yield inequality("E[exp(u*V)] == exp(u*w - w^2/(2*s))*E[exp((u - w/s)*V)]", where)


@step("Max form")
def from_gaussian_mixing() -> Findings:
    """Gaussian mixing implies it, and Theorem 1.3 of GLP23. Here Tr Σ = 1 and l = log(1/δ)."""
    yield inequality("-log(1 - t*a) <= t*a/(1 - t)", ["0 <= t < 1", "0 <= a <= 1"])
    yield inequality("1/(1 - tau/(4 + 2*tau)) <= 1 + tau*(2 + tau)/8", ["tau >= 0"])
    yield inequality("5/16 + sqrt(3)/4 < 1")
    yield inequality("2*log(1 + l/2) <= l", ["l > 0"])
    yield inequality("5/16 + sqrt(3/4*2/(64*(l + log(2))^2)) < 1", ["l > 0"])


@step("Bounded vectors")
def bounded() -> Findings:
    """The quadratic bound on exp behind `Subgamma.from_bounded` is within Bernstein's factor."""
    yield inequality("exp(a) <= 1 + a + (exp(u) - 1 - u)/u^2*a^2", ["a <= u", "u > 0"])
    yield inequality("2*(exp(u) - 1 - u)/u^2 <= 1/(1 - u/3)", ["0 < u < 3"])
