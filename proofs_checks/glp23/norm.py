"""Norm concentration: Equation 1, Theorems 5.1 and 1.3, and Lemmas C.1 and C.3."""

from fractions import Fraction
from typing import Any

from boundkit.theorems.norm.glp23 import EQUATION_1, THEOREM_1_3, THEOREM_5_1, THEOREM_5_1_TAIL

from .. import Family, claim, constant, counterexample, erratum, inequality, repair, search, step
from ..claims import Findings
from .vectors import PRODUCTS, SPECTRA

_H = "(2*gamma + gamma^2)"


@claim("Equation 1")
def gaussian_norm() -> Findings:
    """The norm of a Gaussian vector is within a Gaussian tail of the root of its trace."""
    yield search(EQUATION_1, SPECTRA, subject="gaussian")


@step("Equation 1")
def subgaussian_norm() -> Findings:
    """The bound of Hsu, Kakade and Zhang implies it. Here ‖Σ‖ = 1, so that Tr Σ² ≤ Tr Σ = T."""
    yield inequality("T + 2*sqrt(T*l) + 2*l <= (sqrt(T) + sqrt(2*l))^2", ["T >= 1", "l > 0"])


@claim("Theorem 5.1")
def radius() -> Findings:
    """The norm of a (Σ, C)-subgamma vector is within this radius with probability 1 − δ."""
    yield search(THEOREM_5_1, SPECTRA, subject="attained")
    yield search(
        "attained <= sqrt(trace) + max(sqrt(k*op_norm*L), k*c_norm*L, "
        "sqrt(trace + k*c_frobenius^2*L) - sqrt(trace))",
        SPECTRA,
        minimize="k",
        printed="16",
    )


@step("Theorem 5.1")
def gaussian_average() -> Findings:
    """Averaging exp(λxv) over a Gaussian v gives the exponential of a square. Here y = λx."""
    yield inequality("E[exp(y*V)] == exp(y^2/2)", ["V ~ norm(0, 1)"])


@step("Theorem 5.1")
def chi_square() -> Findings:
    """A squared Gaussian is (4, 4)-subgamma."""
    yield constant(
        "exp(-lambda)/sqrt(1 - 2*lambda) <= exp(2*lambda^2)",
        ["-c <= lambda <= c", "0 < c < 1/2"],
        maximize="c",
        printed="1/4",
    )


@step("Theorem 5.1")
def large_directions() -> Findings:
    """The directions with ‖Cv‖ > 1/λ add at most 1. Here x = λ‖C‖_F, and y = λ²‖C‖ ‖x‖."""
    yield constant("(1 - x)^2/2 >= m", ["0 <= x <= 1/2"], maximize="m", printed="1/8")
    yield constant("y - 1/(16*y) <= 0", ["0 < y <= c"], maximize="c", printed="1/4")


@step("Theorem 5.1")
def the_sixteenth() -> Findings:
    """The 1/16 is right, and in the first entry of the minimum it could be 1/8."""
    yield constant(
        f"{_H}/4*min(1/2, {_H}/2) >= c_1*gamma^2", ["gamma > 0"], maximize="c_1", printed="1/16"
    )
    yield constant(
        f"{_H}/(16*(1 + gamma)) >= c_2*gamma", ["gamma > 0"], maximize="c_2", printed="1/16"
    )


@step("Theorem 5.1")
def from_tail_to_radius() -> Findings:
    """The last term of the radius meets the last entry of the tail. Here s = √Tr Σ/(‖C‖_F √L)."""
    yield inequality("2*s*min(4, 8/s) + min(4, 8/s)^2 >= 16", ["s > 0"])


@claim("Theorem 1.3")
def introduction() -> Findings:
    """The radius of Theorem 5.1 holds with log(1/δ) for log(2/δ) in its very last entry."""
    yield search(THEOREM_1_3, SPECTRA, subject="attained")


@erratum("Theorem 1.3", part="step", survives="The theorem is true, by the argument beside it.")
def not_from_the_tail() -> Findings:
    """The radius follows from Theorem 5.1, whose tail at that radius should then be at most δ."""
    sizes = {"trace": 10**12, "op_norm": 1, "c_norm": 1, "c_frobenius": 31623, "n": 1}
    reach = THEOREM_1_3.value(**sizes, delta="0.05")
    tail = THEOREM_5_1_TAIL.value(**sizes, radius=reach).as_bound(None)
    yield counterexample("tail <= delta", {**sizes, "delta": "0.05", "tail": tail})


@repair("Theorem 1.3")
def own_argument() -> Findings:
    """In the proof of Theorem 5.1 take λ² = 4l/(2t√Tr Σ + t²), with l = log(1/δ).

    The two terms of (5) are then at most these multiples of δ.
    """
    yield inequality("exp(-7*l/8) + exp(3*l - 4*(l + log(2))^2/l) <= 1", ["l > 0"])


def _monotone_pair(weight: int, **rises: int) -> dict[str, Any]:
    """Two rising step functions of a law with three atoms."""
    masses = [Fraction(w, 7 + weight) for w in (2, weight, 5)]
    f, g = ([1, 1 + rises[f"{h}1"], 1 + rises[f"{h}1"] + rises[f"{h}2"]] for h in "fg")
    both = [a * b for a, b in zip(f, g, strict=True)]
    means = (sum(m * y for m, y in zip(masses, h, strict=True)) for h in (f, g, both))
    return dict(zip(("Ef", "Eg", "Efg"), means, strict=True))


@claim("Lemma C.1")
def association() -> Findings:
    """Two rising functions of one variable are positively correlated."""
    rises: dict[str, Any] = dict.fromkeys(("f1", "f2", "g1", "g2"), (0, 9))
    yield search("Ef*Eg <= Efg", Family(_monotone_pair, weight=(1, 100), **rises, draws=30))


@claim("Lemma C.3")
def trace_of_a_product() -> Findings:
    """Tr(AB) ≤ Tr(A) ‖B‖ for positive semidefinite A and B."""
    yield search("TrAB <= TrA*normB", PRODUCTS)
