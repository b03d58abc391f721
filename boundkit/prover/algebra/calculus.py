"""Derivatives, and the expansions whose remainder is a fraction of the next term."""

from math import factorial, prod

from flint import fmpq

from ..budget import StuckError
from .functions import HALF, cos, exp, log, psi, sin
from .terms import ONE, PI, ZERO, Term, number, product, total

MAX_NODES = 1500


def outer_derivative(term: Term) -> Term:
    """The derivative of an analytic function with respect to its one operand."""
    u = term.args[0]
    match term.op:
        case "exp":
            return term
        case "log":
            return u**-1
        case "sin":
            return cos(u)
        case "cos":
            return -sin(u)
        case "atan":
            return (1 + u**2) ** -1
        case "erfc":
            return -2 * product([(exp(-(u**2)), 1), (PI, -HALF)])
        case "psi":
            return psi(u, term.value + 1)
    raise StuckError


def derivative(f: Term, name: str) -> Term:
    """The partial derivative. It is valid wherever `f` is smooth: see `smoothing`."""
    if len(f.parts) > MAX_NODES:
        raise StuckError
    slopes: dict[Term, Term] = {}
    for node in f.nodes:
        if name not in node.names:
            slope = ZERO
        elif node.op == "var":
            slope = ONE
        elif node.op == "add":
            slope = total((slopes[arg], weight) for arg, weight in node.pairs())
        elif node.op == "mul":
            slope = total(
                (product([(node, 1), *_relative_slope(base, slopes)]), q)
                for base, q in node.pairs()
                if name in base.names
            )
        else:
            slope = outer_derivative(node) * slopes[node.args[0]]
        slopes[node] = slope
    return slopes[f]


def _relative_slope(base: Term, slopes: dict[Term, Term]) -> list[tuple[Term, int]]:
    """base'/base as factors. The quotient cancels against the product that holds `base`."""
    return [(slopes[base], 1), (base, -1)]


def recurrence(u: Term, order: fmpq) -> Term:
    """psi(u + 1) - psi(u), for u > 0."""
    n = int(order)
    return log(u) if n < 0 else u ** (-n - 1) * ((-1) ** n * factorial(n))


def envelope(kernel: Term, terms: int) -> tuple[Term, Term]:
    """(main, gap) such that erfc(u) or psi(u) lies strictly between main and main + gap, if u > 0.

    Both asymptotic series envelop their function on the positive axis: DLMF 7.12(i), 5.11(ii), and
    for the derivatives of loggamma, Alzer, Math. Comp. 66 (1997), Theorem 8.
    """
    u = kernel.args[0]
    if kernel.op == "erfc":
        front = exp(-(u**2)) * PI**-HALF
        main, series = ZERO, []
        for k in range(terms + 1):
            series.append(front * u ** (-2 * k - 1) * fmpq(prod(range(1, 2 * k, 2)), (-2) ** k))
    else:
        m = int(kernel.value) + 1  # how often Stirling's series is differentiated
        if m == 0:
            main = (u - HALF) * log(u) - u + log(2 * PI) / 2
        elif m == 1:
            main = log(u) - u**-1 / 2
        else:
            main = (-1) ** m * (factorial(m - 2) * u ** (1 - m) + factorial(m - 1) * u**-m / 2)
        series = [
            number(fmpq.bernoulli(2 * k) * fmpq(factorial(2 * k + m - 2), factorial(2 * k)))
            * u ** (1 - 2 * k - m)
            * (-1) ** m
            for k in range(1, terms + 2)
        ]
    return main + total((term, 1) for term in series[:-1]), series[-1]
