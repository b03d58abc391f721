"""The functions that terms are made of, with their exact values, and substitution."""

from collections.abc import Mapping, Sequence

from flint import fmpq, fmpz

from ..budget import StuckError
from .terms import (
    ONE,
    PI,
    ZERO,
    Term,
    UndefinedError,
    is_even,
    make,
    number,
    primes,
    product,
    total,
    variable,
)

HALF = fmpq(1, 2)
MAX_POWER_BITS = 400
ROUGH = ("abs", "max", "pow", "floor", "gamma")  # not analytic on the whole of their domain
_MAX_FACTORIAL = 2000


def _leans_negative(u: Term) -> bool:
    """True of exactly one of u and -u, unless u is 0."""
    return u is not ZERO and bool(u.summands()[0][1] < 0)


def exp(u: Term) -> Term:
    """The exponential function."""
    logs = [(term, q) for term, q in u.summands() if term.op == "log"]
    if not logs:
        return ONE if u is ZERO else make("exp", (u,))
    return product([(exp(u - total(logs)), 1), *((term.args[0], q) for term, q in logs)])


def log(u: Term) -> Term:
    """The natural logarithm."""
    if u.op == "num":
        if u.value <= 0:
            raise UndefinedError
        return total((make("log", (prime,)), count) for prime, count in primes(u.value))
    if u.op == "exp":
        return u.args[0]
    [(inner, scale), *others] = u.summands()
    if not others and scale > 0 and scale != 1:
        return log(number(scale)) + log(inner)
    if u.op == "mul":
        signed = [q for base, q in u.pairs() if base.op not in ("num", "pi", "exp")]
        if len(signed) <= 1 and not any(map(is_even, signed)):
            return total((log(base), q) for base, q in u.pairs())
    return make("log", (u,))


def _turns(u: Term) -> fmpq:
    """The rational multiple of pi among the summands."""
    return dict(u.summands()).get(PI, fmpq(0))


def _wave(u: Term, quarters: int) -> Term:
    """sin(u + quarters·pi/2)."""
    whole = (2 * _turns(u)).floor()
    u, quarters = u - PI * fmpq(whole, 2), int(quarters + whole) % 4
    sign, is_cosine = (-1 if quarters > 1 else 1), quarters % 2 == 1
    turns = _turns(u)
    if u is PI * turns:
        angle = HALF - turns if is_cosine else turns
        squares = {"0": 0, "1/6": 1, "1/4": 2, "1/3": 3, "1/2": 4}
        if str(angle) in squares:
            return product([(number(fmpq(squares[str(angle)], 4)), HALF)]) * sign
    elif not turns and _leans_negative(u):
        u, sign = -u, sign if is_cosine else -sign
    return make("cos" if is_cosine else "sin", (u,)) * sign


def sin(u: Term) -> Term:
    """The sine."""
    return _wave(u, 0)


def cos(u: Term) -> Term:
    """The cosine."""
    return _wave(u, 1)


def atan(u: Term) -> Term:
    """The inverse tangent."""
    if _leans_negative(u):
        return -atan(-u)
    return ZERO if u is ZERO else PI / 4 if u is ONE else make("atan", (u,))


def erfc(u: Term) -> Term:
    """The complementary error function."""
    if u.op == "num" and u.value < 0:
        return 2 - erfc(-u)
    return ONE if u is ZERO else make("erfc", (u,))


def gamma(u: Term) -> Term:
    """The gamma function."""
    if u.op == "num" and u.value.q == 1 and u.value <= 0:
        raise UndefinedError
    if u.op == "num" and u.value.q <= 2 and 0 < u.value <= _MAX_FACTORIAL:
        n = int(u.value.floor())
        if u.value.q == 1:
            return number(fmpz.fac_ui(n - 1))
        return total([(PI**HALF, fmpq(fmpz.fac_ui(2 * n), 4**n * fmpz.fac_ui(n)))])
    return make("gamma", (u,))


def psi(u: Term, order: fmpq | int) -> Term:
    """The derivative of loggamma of order `order` + 1, for u > 0."""
    if u.op == "num" and u.value <= 0:
        raise UndefinedError
    if order == -1 and u.op == "num" and u.value <= 60 and (value := gamma(u)).op != "gamma":
        return log(value)
    return make("psi", (u,), value=fmpq(order))


def absolute(u: Term) -> Term:
    """The absolute value."""
    u = -u if _leans_negative(u) else u
    return u if u.op in ("num", "abs", "exp") else make("abs", (u,))


def maximum(a: Term, b: Term) -> Term:
    """The greater of two terms."""
    if (gap := a - b).op == "num":
        return a if gap.value >= 0 else b
    return make("max", tuple(sorted((a, b), key=lambda term: term.rank)))


def floor(u: Term) -> Term:
    """The greatest integer that is at most u."""
    return number(u.value.floor()) if u.op == "num" else make("floor", (u,))


def power(base: Term, exponent: Term) -> Term:
    """Any power. 0^0 is 1, and a negative base needs an integer exponent."""
    if exponent.op == "num":
        if exponent.value.height_bits() > MAX_POWER_BITS:
            raise StuckError
        return product([(base, exponent.value)])
    if base.op in ("exp", "pi") or (base.op == "num" and base.value > 0):
        return exp(exponent * log(base))
    return make("pow", (base, exponent))


_UNARY = {"exp": exp, "log": log, "sin": sin, "cos": cos, "atan": atan, "erfc": erfc}
_UNARY |= {"gamma": gamma, "abs": absolute, "floor": floor}


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other operands."""
    if tuple(args) == term.args:
        return term
    if term.op == "add":
        return total([(ONE, term.value), *zip(args, term.weights, strict=True)])
    if term.op == "mul":
        return product(zip(args, term.weights, strict=True))
    if term.op == "psi":
        return psi(args[0], term.value)
    if term.op in _UNARY:
        return _UNARY[term.op](args[0])
    return maximum(*args) if term.op == "max" else power(*args)


def replace(f: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once."""
    done = dict(changes)
    for node in f.nodes:
        if node not in done:
            done[node] = rebuild(node, [done[arg] for arg in node.args])
    return done[f]


def substitute(f: Term, values: Mapping[str, Term]) -> Term:
    """Replace variables, all at once."""
    return replace(f, {variable(name): value for name, value in values.items()})
