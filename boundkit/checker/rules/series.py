"""Known series, and tests of convergence. The term at k is t(k)."""

from collections.abc import Iterator
from math import inf

from ..algebra.calculus import derivative
from ..algebra.functions import exp, formula, log, power, substitute
from ..algebra.operators import Operator, bind
from ..algebra.polynomials import collect
from ..algebra.terms import ZERO, Term, variable
from ..budget import StuckError
from ..goals import Box, Goal
from .operators import convergent, defined, operator_of, rewritten, throughout
from .premises import Premises, Sign, require, rule_on_any_box
from .ties import is_integer

# (c, e, V): the sum over k >= 0 of c·x^e is V. The binomial one ends at an integer n >= 0.
SERIES = {
    "geometric": ("binomial(k + n - 1, k)", "k", "(1 - x)^(-n)"),  # for n > 0 and |x| < 1
    "binomial": ("binomial(n, k)*y^(n - k)", "k", "(x + y)^n"),
    "exp": ("1/k!", "k", "exp(x)"),
    "cosh": ("1/(2*k)!", "2*k", "cosh(x)"),
    "sinh": ("1/(2*k + 1)!", "2*k + 1", "sinh(x)"),
    "cos": ("(-1)^k/(2*k)!", "2*k", "cos(x)"),
    "sin": ("(-1)^k/(2*k + 1)!", "2*k + 1", "sin(x)"),
    "log": ("1/(k + 1)", "k + 1", "-log(1 - x)"),  # for |x| < 1
    "zeta(2)": ("1/(k + 1)^2", "0", "pi^2/6"),
    "zeta(4)": ("1/(k + 1)^4", "0", "pi^4/90"),
}


def known_series(
    k: Term, name: str, xyn: tuple[Term, Term, Term], weights: tuple[Term, ...], shift: Term
) -> tuple[Operator, Term]:
    """A series of the table that starts at `shift`, with its terms times Σ weights[m]·e^m, and its
    value. To multiply the terms by e is to apply x·d/dx to the value.
    """
    require(name in SERIES, "there is no such series")
    (c, e, value), x = map(formula, SERIES[name]), variable("x")
    values = dict(zip("xynk", (*xyn, k - shift), strict=True))
    value = exp(value.args[1] * log(value.args[0])) if value.op == "pow" and weights[1:] else value
    weight = found = ZERO
    for m, w in enumerate(weights):
        value = x * derivative(value, "x") if m else value
        weight += w * substitute(e**m, values)
        found += w * substitute(value, values)
    last = xyn[2] + shift if name == "binomial" else inf
    return bind("sum", k.label, weight * substitute(c * power(x, e), values), shift, last), found


@rule_on_any_box
def series(
    use: Premises,
    goal: Goal,
    kernel: Term,
    side: Sign,
    name: str,
    xyn: tuple[Term, Term, Term],
    weights: tuple[Term, ...],
    shift: Term,
) -> Iterator[Goal]:
    """A known series less its value is 0, so it can be set against a sum of f, on either side."""
    x, y, n = xyn
    require(is_integer(shift, goal.box), "the shift may not be an integer")
    for g in (*xyn, *weights, shift):
        yield from defined(g, goal)
    if name == "binomial":
        require(is_integer(n, goal.box), "the power may not be an integer")
        yield goal.about(n, False)
        yield from [goal.about(x + y, True)] if weights[1:] else []
    elif name in ("geometric", "log"):
        yield from (goal.about(g, True) for g in (1 - x, 1 + x, n))
    known, value = known_series(variable(goal.box.fresh("k")), name, xyn, weights, shift)
    yield goal.about(goal.f - (known - value) * side)


@rule_on_any_box
def exponential(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """A product of positive factors is exp(Σ log t), and it converges if that sum does."""
    is_test = goal.f.op == "converges"
    operator = convergent(goal, "prod") if is_test else operator_of(goal, kernel, "prod")
    k = variable(goal.box.fresh("k"))
    yield from (wider.about(operator.at(k), True) for wider in throughout(goal, operator, k.label))
    yield from defined(logs := bind("sum", k.label, log(operator.at(k)), *operator.ends), goal)
    yield from [] if is_test else [rewritten(goal, kernel, exp(logs))]


def finite_limit(use: Premises, f: Term, box: Box, k: Term) -> Term:
    """The limit of a smooth term as k grows. Its factors that are free of k may have any sign."""
    found = ZERO
    for moving, c in collect(f, lambda base, q: k.label in base.names).items():
        if not isinstance(limit := use.limit(moving, box, k.label, -1), Term):
            raise StuckError("the limit is infinite")
        found += c * limit
    return found


@rule_on_any_box
def summable(use: Premises, goal: Goal, like: Term, start: Term, by_ratio: bool) -> Iterator[Goal]:
    """Let u be what a series is `like` from `start` on. It converges if t(k + 1) = u·t(k) and u has
    a limit in (-1, 1), or if |t| <= u and u·k·log(k)² has a finite limit. It diverges if u is a
    constant and t·u·k·log(k) >= 1.
    """
    operator, k = convergent(goal, "sum"), variable(goal.box.fresh("k"))
    require(isinstance(operator.ends[0], Term) and operator.ends[1] == inf, "it is no series")
    yield from defined(start, goal)
    [tail], t = throughout(goal, bind("sum", "", ZERO, start, inf), k.label), operator.at(k)
    yield from defined(like, tail)
    if goal.f.op != "converges":
        require(not like.names, "the multiplier is not constant")
        yield tail.about(t * like * k * log(k) - 1, False)
        return
    reals = tail.box.changed(k.label, tail.box[k.label].interior)
    u = use.under(tail.given).smoothed(like, reals)
    limit = finite_limit(use.under(goal.given), u if by_ratio else u * k * log(k) ** 2, reals, k)
    for side in (1, -1):
        gap = (operator.at(k + 1) - like * t) * side if by_ratio else like + t * side
        yield tail.about(gap, False)
        yield from [goal.about(1 + limit * side, True)] if by_ratio else []
