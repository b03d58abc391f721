"""Ways to read an expanded sum: by the powers of a kernel, and solved for a variable."""

from contextlib import suppress

from flint import fmpq

from ..checker.algebra.functions import HALF, exp, log, sin, substitute
from ..checker.algebra.polynomials import cancel, collect, expand, factor, root_split
from ..checker.algebra.terms import ONE, PI, ZERO, Term, total, variable
from ..checker.budget import StuckError
from ..checker.goals import Box
from ..checker.rules.ties import is_integer


def is_log_like(kernel: Term) -> bool:
    """Whether differentiation removes a kernel for good, as it does log, atan or loggamma."""
    f = kernel.function
    return kernel.op == "psi" or bool(f and f.trend and f"{kernel.op}(" not in f.derivative)


def kernels(f: Term, name: str | None = None) -> list[Term]:
    """The roots and functions of a variable (or of any) in the summands of f, largest first."""
    found = {
        base ** fmpq(1, q.q)
        for term, _ in f.summands()
        for base, q in term.factors()
        if (name in base.names if name else base.names)
        and (q.q != 1 or base.op not in ("var", "add"))
    }
    return sorted(found, key=lambda term: term.rank, reverse=True)


def linear_in(f: Term, kernel: Term) -> tuple[Term, Term] | None:
    """(a, b) with f = a + b·kernel, where neither contains the kernel."""
    groups = collect(f, lambda base, q: base is kernel)
    if kernel not in groups or set(groups) - {ONE, kernel}:
        return None
    a, b = groups.get(ONE, ZERO), groups[kernel]
    return None if kernel in a.nodes or kernel in b.nodes else (a, b)


def linear_roots(g: Term, box: Box) -> list[tuple[str, Term, Term]]:
    """(x, r, slope) with g = slope·(x - r). A variable that g = 0 defines comes first."""
    found = []
    for name in sorted(g.names):
        x = variable(name)
        if pair := linear_in(g, x) or linear_in(expand(g), x):
            found.append((name, -pair[0] / pair[1], pair[1]))

    def cost(root: tuple[str, Term, Term]) -> tuple[bool, bool, int, bool]:
        span, r, slope = box[root[0]], *root[1:]
        loses_integers = span.integer and not is_integer(r, box)
        return bool(slope.names), loses_integers, len(span.gaps(r)), slope is not ONE

    return sorted(found, key=cost)


def exponential_split(f: Term, name: str | None = None) -> tuple[Term, Term] | None:
    """(a, b) with f = a + b, if f has just two exponentials, of which one may be exp(0)."""
    groups = collect(f, lambda base, q: base.op == "exp" and (not name or name in base.names))
    if len(groups) != 2:
        return None
    a, b = (key * value for key, value in groups.items())
    return a, b


def divisors(f: Term, name: str) -> list[Term]:
    """Terms d for which the derivative of f/d is simpler than f, the most promising first."""
    present, found = kernels(f, name), []
    for kernel in present:
        if is_log_like(kernel) and not any(kernel in other.parts for other in present):
            groups = collect(f, lambda base, q, kernel=kernel: base is kernel)  # type: ignore[misc]
            found.append(groups[max(groups, key=lambda key: dict(key.factors()).get(kernel, 0))])
    groups = collect(f, lambda base, q: name in base.names and (base.op == "exp" or q.q != 1))
    if len(groups) > 1:
        order = sorted(groups, key=lambda key: (name in groups[key].names, groups[key].rank))
        found += [key * groups[key] for key in order]
    return list(dict.fromkeys(found))


def roots(g: Term, name: str, depth: int = 4) -> list[Term]:
    """Guesses at the values of a variable that make g zero. Nothing relies on their being right."""
    found: list[Term] = []
    with suppress(StuckError):
        for part, _ in factor(g)[1]:
            with suppress(StuckError):
                for inner, value in _isolated(part, name) if name in part.names and depth else ():
                    solved = inner.op == "var"
                    found += [cancel(value)] if solved else roots(inner - value, name, depth - 1)
        if not found and name in g.names:
            found = [x for x in (ONE, ZERO) if substitute(g, {name: x}) is ZERO]
    return [root for root in dict.fromkeys(found) if name not in root.names]


def _isolated(g: Term, name: str) -> list[tuple[Term, Term]]:
    """Equations inner = value, each of which is one step nearer to a root of g."""
    groups = collect(g, lambda base, q: name in base.names)
    constant = groups.pop(ONE, ZERO)
    x = variable(name)
    if set(groups) == {x, x**2}:
        a, b = groups[x**2], groups[x]
        spread = cancel(b**2 - 4 * a * constant) ** HALF
        return [(x, (side * spread - b) / (2 * a)) for side in (1, -1)]
    if len(groups) == 2:
        (first, a), (second, b) = groups.items()
        if first.op == second.op == "log" and a + b is ZERO:
            return [(first.args[0] - second.args[0] * exp(-constant / a), ZERO)]
        groups, constant = ({first / second: a}, b) if constant is ZERO else (groups, constant)
    if len(groups) != 1:
        splits = [(root, root_split(g, root)) for root in kernels(g, name)]
        return [(s[0] ** 2 - s[1] ** 2 * root**2, ZERO) for root, s in splits if s][:1]
    [(term, slope)] = groups.items()
    value = -constant / slope
    if term.op == "mul" and len(term.args) == 1:
        root, sides = value ** (1 / term.weights[0]), (1, -1) if term.weights[0] == 2 else (1,)
        return [(term.args[0], side * root) for side in sides]
    if term.op == "mul" and any(base.op == "exp" for base in term.args):
        return [(total((log(base), q) for base, q in term.pairs()), log(value))]
    if term.op in ("exp", "log"):
        return [(term.args[0], log(value) if term.op == "exp" else exp(value))]
    if term.op in ("sin", "cos") and value is ZERO:
        return [(term.args[0], PI * (k + HALF * (term.op == "cos"))) for k in range(-4, 4)]
    if term.op == "sin":
        angles = (PI * fmpq(k, 12) for k in range(-6, 7))
        return [(term.args[0], angle) for angle in angles if sin(angle) is value]
    return [(term, value)] if term.op == "var" else []
