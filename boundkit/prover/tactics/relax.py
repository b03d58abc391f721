"""Replaces a kernel: by a one-sided bound, or through the recurrence of the gamma function."""

from itertools import permutations

from flint import arb, fmpq

from ..algebra.calculus import envelope, recurrence
from ..algebra.functions import HALF, replace
from ..algebra.polynomials import expanded
from ..algebra.shapes import is_log_like, kernels, linear_in
from ..algebra.terms import ONE, Term, number, total
from ..analysis.rationals import rational
from ..goals import Goal
from ..search import Search
from ..steps import Step, notable


def _bounds(kernel: Term, side: int) -> list[tuple[Term, Term]]:
    """(b, c): the kernel is at least b (for side 1) or at most b (for -1), wherever c >= 0."""
    u = kernel.args[0]
    match kernel.op, side:
        case "exp", 1:
            return [(1 + u, ONE), (1 + u + u**2 / 2, u), (1 + u + u**2 / 2 + u**3 / 6, ONE)]
        case "exp", -1:
            return [(1 + u + u**2 / 2, -u)]
        case "log", 1:
            return [(1 - u**-1, ONE), (2 * (u - 1) / (u + 1), u - 1)]
        case "log", -1:
            return [(u - 1, ONE), (2 * (u - 1) / (u + 1), 1 - u)]
        case "sin", _:
            return [(ONE * -side, ONE), (u, u * -side), (u - u**3 / 6, u * side)]
        case "cos", _:
            return [(ONE * -side, ONE), (1 - u**2 * HALF, ONE * side)]
        case (("psi" | "erfc"), _):
            first = 1 if kernel.op == "erfc" or (kernel.value != 0 and kernel.value.p % 2) else -1
            found = [envelope(kernel, terms) for terms in range(3)]
            # The terms of either series alternate, and the first has the sign `first`.
            return [
                (main + gap if first * (-1) ** k == -side else main, u)
                for k, (main, gap) in enumerate(found)
            ]
    return []


def _neighbours(kernel: Term, side: int, f: Term) -> list[tuple[Term, Term]]:
    """Bounds as in `_bounds`: the same monotone function, at another operand that occurs in f."""
    if not (is_log_like(kernel) and kernel.function and (rising := kernel.function.trend)):
        return []
    twins = [k for k in kernels(f) if k.function is kernel.function]
    return [(k, (kernel.args[0] - k.args[0]) * side * rising) for k in twins if k is not kernel]


def _parabola(goal: Goal, kernel: Term, side: int) -> list[tuple[Term, Term]]:
    """exp(u) <= 1 + u + c·u² up to u = m, because (exp(u) - 1 - u)/u² increases."""
    u = kernel.args[0]
    if kernel.op != "exp" or side > 0 or not 0 < (top := goal.box.enclose(u)[1]) < 8:
        return []
    m = fmpq((4 * rational(top)).ceil(), 4)
    c = fmpq((16 * rational(((arb(m).expm1() - m) / (m * m)).upper())).ceil(), 16)
    return [(1 + u + u**2 * c, number(m) - u)]


def by_tangents(search: Search, goal: Goal, depth: int) -> Step | None:
    """Replace a kernel by a one-sided bound: from Taylor, Stirling or monotonicity."""
    f = expanded(goal.f)
    for kernel in kernels(f)[:4]:
        pair = linear_in(f, kernel)
        if not pair or not (side := search.trend(pair[1], goal.box)):
            continue
        bounds = _neighbours(kernel, side, f) + _bounds(kernel, side)
        for bound, proviso in bounds + _parabola(goal, kernel, side):
            needs_positive = kernel.op in ("psi", "erfc") and proviso is kernel.args[0]
            goals = [goal.about(proviso, needs_positive), goal.about(pair[1] * side, False)]
            if steps := search.prove_all(
                [*goals, goal.about(pair[0] + pair[1] * bound)], depth - 1
            ):
                words = (goal, kernel, ">=" if side > 0 else "<=", bound)
                return Step("{}: use {} {} {}.", *words, after=[*notable(steps[:2]), steps[2]])
    return None


def by_recurrence(search: Search, goal: Goal, depth: int) -> Step | None:
    """Write loggamma(u + k), or a derivative of it, through loggamma(u), if both occur."""
    found = [node for node in goal.f.nodes if node.op == "psi" and node.names]
    for low, high in permutations(found, 2):
        gap = high.args[0] - low.args[0]
        if low.value == high.value and gap.op == "num" and gap.value.q == 1 and 0 < gap.value < 9:
            rises = (recurrence(low.args[0] + k, low.value) for k in range(int(gap.value)))
            equal = total([(low, 1), *((rise, 1) for rise in rises)])
            step = search.prove(goal.about(replace(goal.f, {high: equal})), depth)
            return step and Step("{}: use {} = {}.", goal, high, equal, after=[step])
    return None
