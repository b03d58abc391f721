"""Derivatives, and the expansions whose remainder is a fraction of the next term."""

from collections.abc import Callable
from math import factorial, prod

from flint import fmpq

from ..budget import StuckError, remembered
from .functions import HALF, exp, formula, log, psi
from .terms import ONE, PI, ZERO, Term, number, product, total

MAX_NODES = 1500


def outer_derivative(term: Term) -> Term:
    """The derivative of an analytic function with respect to its one operand."""
    if term.op == "psi":
        return psi(term.args[0], term.value + 1)
    if term.function is None or not term.function.derivative:
        raise StuckError
    return formula(term.function.derivative, term.args[0])


@remembered
def derivative(f: Term, name: str, rough: Callable[[Term, list[Term]], Term] | None = None) -> Term:
    """The partial derivative. It is valid wherever `f` is smooth: see `smoothing`.

    `rough` gives the slope of a node that the table has none for, from those of its operands.
    """
    if len(f.parts) > MAX_NODES:
        raise StuckError

    def slope(node: Term, inner: list[Term]) -> Term:
        if name not in node.names or node.op == "var":
            return ONE if node.label == name else ZERO
        if node.op == "add":
            return total(zip(inner, node.weights, strict=True))
        if node.op == "mul":  # in node·base'/base, the quotient cancels against the product
            return total(
                (product([(node, 1), (rate, 1), (base, -1)]), q)
                for (base, q), rate in zip(node.pairs(), inner, strict=True)
                if name in base.names
            )
        if rough and not (node.function and node.function.derivative):
            return rough(node, inner)
        return outer_derivative(node) * inner[0]

    return f.fold(slope)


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
