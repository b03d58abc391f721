"""Rewrites a term as one that is certainly analytic on a region, given a judge of signs there.

Whatever is differentiated, or taken to a limit, has first been through `smooth`.
"""

from collections.abc import Callable, Mapping

from flint import fmpq

from ..algebra.functions import exp, gaps, log, psi, rebuild
from ..algebra.polynomials import expand, factor
from ..algebra.terms import ZERO, Term, number, product, total
from ..budget import StuckError
from .enclosures import value
from .rationals import rational

# judge(g, strict) is the proven sign of a smooth g on the whole region, or None. It is 0 only if g
# vanishes throughout. Unless `strict`, 1 and -1 allow g to touch zero.
Judge = Callable[[Term, bool], int | None]
Sample = Callable[[], Mapping[str, Term]]  # gives a point of the region


class ObstacleError(StuckError):
    """`node` may fail to be analytic where `switch` is zero."""

    def __init__(self, node: Term, switch: Term) -> None:
        super().__init__("a term may not be smooth")
        self.node, self.switch = node, switch


def smooth(f: Term, judge: Judge, point: Sample, done: dict[Term, Term]) -> Term:
    """A term that is analytic on the region, and equals f where f is defined. `done` is a cache."""
    g = f.fold(lambda node, args: _smooth_node(node, args, judge, point), done)
    done.update({node: node for node in g.nodes})
    return g


def _smooth_node(node: Term, args: list[Term], judge: Judge, point: Sample) -> Term:
    def sign(g: Term, strict: bool = True, allowed: tuple[int, ...] = (-1, 0, 1)) -> int:
        found = judge(g, strict)
        if found not in allowed:
            raise ObstacleError(node, g)
        return found

    def positive_parts(u: Term) -> list[tuple[Term, int]]:
        """Positive terms, with powers, whose product is u."""
        try:
            scale, parts = factor(u) if u.op in ("add", "mul") else (fmpq(1), [(u, 1)])
        except StuckError:
            scale, parts = fmpq(1), [(u, 1)]
        signs = [sign(part, allowed=(-1, 1)) for part, _ in parts]
        for side, (_, n) in zip(signs, parts, strict=True):
            scale *= side ** abs(n)
        if scale <= 0:
            raise ObstacleError(node, u)
        return [(number(scale), 1)] + [(p * s, n) for s, (p, n) in zip(signs, parts, strict=True)]

    def logarithm(u: Term) -> Term:
        return total((log(part), n) for part, n in positive_parts(u))

    if node.is_operator and (node.names or not value(node, {}).is_finite()):
        raise StuckError("an operator may not be smooth")
    if node.op == "mul":
        factors: list[tuple[Term, fmpq]] = []
        for base, q in zip(args, node.weights, strict=True):
            if q.q == 1:
                factors.append((base, q))
                if q < 0:
                    sign(base, allowed=(-1, 1))
            elif q > 0 and judge(base, True) == 0:
                return ZERO
            else:
                factors += [(part, n * q) for part, n in positive_parts(base)]
        return product(factors)
    match node.op:
        case "log":
            return logarithm(args[0])
        case "exp" if any(part.op == "log" for part in args[0].parts):
            return exp(expand(args[0]))
        case "abs":
            return args[0] * sign(args[0], False)
        case "sign":
            return number(sign(args[0]))
        case "max":
            return args[0] if sign(args[0] - args[1], False) >= 0 else args[1]
        case "pow":
            if judge(args[0], True) == 0:
                return number(1 - sign(args[1], allowed=(0, 1)))
            return exp(expand(args[1] * logarithm(args[0])))
        case "rgamma":
            return exp(-psi(args[0], -1)) * sign(args[0], allowed=(1,))
        case "floor":
            return _constant_floor(node, args[0], judge, point())
        case "erfc" if judge(args[0], False) == -1:
            return 2 - rebuild(node, [-args[0]])
    if node.function:
        for gap in gaps(node.function, args[0]):
            sign(gap, allowed=(1,))
        if node.op == "gamma":
            return exp(psi(args[0], -1))
        if not node.function.derivative:
            raise StuckError("a function has no derivative")
    return rebuild(node, args)


def _constant_floor(node: Term, u: Term, judge: Judge, point: Mapping[str, Term]) -> Term:
    """The integer k with k <= u < k + 1 throughout. One point leaves two candidates."""
    if judge(u - 2**64, True) != -1 or judge(u + 2**64, True) != 1:
        raise ObstacleError(node, u)
    near = value(u, {name: value(x, {}) for name, x in point.items()})
    k = fmpq(round(rational(near)))
    if judge(u - k, True) == -1:
        k -= 1
    if judge(u - k, False) not in (0, 1):
        raise ObstacleError(node, u - k)
    if judge(u - k - 1, True) != -1:
        raise ObstacleError(node, u - k - 1)
    return number(k)
