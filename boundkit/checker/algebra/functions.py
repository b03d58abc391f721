"""Terms from operators and from the table of functions, with the identities that simplify them."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce

from flint import fmpq, fmpz

from ...numerics.balls import as_fmpq
from ...symbolic.functions import FUNCTIONS, Function
from ...symbolic.parser import parse_formula
from ...symbolic.parser_tree import Node
from ..budget import StuckError, remembered, tick
from .terms import (
    ONE,
    PI,
    ZERO,
    Term,
    UndefinedError,
    make,
    number,
    primes,
    product,
    roots_distribute,
    total,
    variable,
)

HALF = fmpq(1, 2)
MAX_POWER_BITS = 400
_MAX_FACTORIAL = 2000
Guard = Callable[[str, Sequence[Term]], None]
Limit = Term | float  # a float is inf or -inf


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
    if u.op == "mul" and roots_distribute(u):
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
        tick(int(n := u.value.floor()) // 10)
        if u.value.q == 1:
            return number(fmpz.fac_ui(n - 1))
        return total([(PI**HALF, fmpq(fmpz.fac_ui(2 * n), fmpz(4) ** n * fmpz.fac_ui(n)))])
    return make("gamma", (u,))


def rgamma(u: Term) -> Term:
    """1/gamma, which is 0 at the poles."""
    if u.op != "num":
        return make("rgamma", (u,))
    return ZERO if u.value.q == 1 and u.value <= 0 else gamma(u) ** -1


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


def sign(u: Term) -> Term:
    """1, 0 or -1."""
    if u.op == "num":
        return number(int(u.value > 0) - int(u.value < 0))
    return -sign(-u) if _leans_negative(u) else make("sign", (u,))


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


# The operators, and the functions that have more identities than the table can state.
_RULES: dict[str, Callable[..., Term]] = {
    "+": lambda *terms: total((term, 1) for term in terms),
    "max": lambda *terms: reduce(maximum, terms),
    "loggamma": partial(psi, order=-1),
    **{"neg": Term.__neg__, "*": Term.__mul__, "/": Term.__truediv__, "^": power, "pow": power},
    **{"exp": exp, "log": log, "sin": sin, "cos": cos, "rgamma": rgamma},
    **{"erfc": erfc, "gamma": gamma, "abs": absolute, "sign": sign, "floor": floor},
}


def apply(op: str, args: Sequence[Term], guard: Guard | None = None) -> Term:
    """An operator or a function. `guard` sees it first, and then each step of a definition."""
    if guard:
        guard(op, args)
    if op in _RULES:
        return _RULES[op](*args)
    function, u = FUNCTIONS[op], args[0]
    if function.definition:
        defined = partial(formula, function.definition, guard=guard)
        return reduce(defined, args) if function.variadic else defined(*args)
    for gap in gaps(function, u) if u.op == "num" and not function.between_poles else []:
        if gap.value < 0 or (gap is ZERO and not function.closed):
            raise UndefinedError
    if function.odd and _leans_negative(u):
        return -apply(op, [-u])
    if u.op == "num" and u.value.q == 1 and int(u.value) in function.values:
        return formula(function.values[int(u.value)])
    return make(op, tuple(args))


def leaf(values: Mapping[str, Term], node: Node) -> Term:
    """A number or a name of the typed tree. A name that has no value is a variable."""
    if node.op == "number":
        return number(as_fmpq(Fraction(node.label)))
    if node.label in values:
        return values[node.label]
    return exp(ONE) if node.label == "e" else PI if node.label == "pi" else variable(node.label)


def formula(text: str, *args: Term, guard: Guard | None = None, **named: Term) -> Term:
    """A formula of a table, at these values of x and y, and of other names."""
    operand = partial(leaf, dict(zip("xy", args, strict=False)) | named)
    return parse_formula(text).fold(operand, lambda node, terms: apply(node.op, terms, guard))


def gaps(function: Function, u: Term) -> list[Term]:
    """Terms that are all positive exactly where u is strictly inside the function's domain."""
    return [(u - end) * inward for end, inward in function.finite_ends]


@remembered
def end_limit(function: Function, side: int) -> Limit:
    """The limit of a monotone function at the lower (-1) or upper (1) end of its domain."""
    text = function.limits[side > 0]
    return float(text) if text.endswith("inf") else formula(text)


def branches(node: Term) -> list[Term]:
    """The two terms of which abs or max is the greater. Other nodes have none."""
    if node.op == "abs":
        return [node.args[0], -node.args[0]]
    return list(node.args) if node.op == "max" else []


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other operands."""
    if tuple(args) == term.args:
        return term
    if term.is_operator:
        return term.moved(args)
    if term.op == "add":
        return total([(ONE, term.value), *zip(args, term.weights, strict=True)])
    if term.op == "mul":
        return product(zip(args, term.weights, strict=True))
    return psi(args[0], term.value) if term.op == "psi" else apply(term.op, args)


def replace(f: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace subterms, all at once."""
    return f.fold(rebuild, dict(changes))


def substitute(f: Term, values: Mapping[str, Term]) -> Term:
    """Replace variables, all at once."""
    return replace(f, {variable(name): value for name, value in values.items()})
