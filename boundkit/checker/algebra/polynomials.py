"""A term as a quotient of polynomials in its kernels (variables, logs, roots, ...), in FLINT.

FLINT cannot be interrupted, so every operation is refused before its operands grow large.
"""

from collections.abc import Callable
from functools import reduce
from math import comb, prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from ..budget import StuckError, remembered, tick
from .functions import HALF, exp, sin
from .terms import ONE, ZERO, Term, UndefinedError, number, product, total

MAX_TERMS = 1500
MAX_DEGREE = 120
_MAX_KERNELS = 30
_MAX_PAIRS = 100_000
_MAX_HEIGHT = 100_000
_MAX_ROOT = 24
_MAX_DENSE = 1_000_000
_FACTOR_TERMS, _FACTOR_HEIGHT = 400, 2000

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]
Factors = list[tuple[Term, int]]


@remembered
def expand(f: Term) -> Term:
    """Multiply out sums, as far as that stays small. Operands of functions are left alone."""
    if f.op == "add":
        return total((expand(term), q) for term, q in f.summands())
    result = ONE
    for base, q in f.factors():
        opens = base.op == "add" and q.q == 1 and 0 < q <= 8
        for part in [expand(base)] * int(q) if opens else [base**q]:
            right = part.summands() if opens else [(part, 1)]
            if len(result.summands()) * len(right) > 200:
                return f
            result = total((a * b, p * r) for a, p in result.summands() for b, r in right)
    return result


def height(p: fmpq_mpoly) -> int:
    """The bits in the largest coefficient."""
    return max((int(c.height_bits()) for c in p.coeffs()), default=0)


def times(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    """A product, unless it is too large."""
    if len(a) * len(b) > _MAX_PAIRS or a.total_degree() + b.total_degree() > MAX_DEGREE:
        raise StuckError
    tick(3 + len(a) * len(b) // 50)
    result = a * b
    if len(result) > MAX_TERMS or result.leading_coefficient().height_bits() > _MAX_HEIGHT:
        raise StuckError
    return result


def raised(p: fmpq_mpoly, n: int) -> fmpq_mpoly:
    """A power, unless it is too large."""
    if n <= 1:
        return p**n
    if n > MAX_DEGREE or n * p.total_degree() > MAX_DEGREE or n * height(p) > _MAX_HEIGHT:
        raise StuckError
    return p**n if comb(len(p) + n, n) <= MAX_TERMS else reduce(times, [p] * n)


def _may_be_dense(*polynomials: fmpq_mpoly) -> bool:
    """Whether a common factor could leave too many terms, as x - 1 leaves n of x^n - 1."""
    degrees = [(p / p.term_content()).degrees() for p in polynomials if len(p) > 1]
    if len(degrees) < len(polynomials):
        return False
    return bool(prod(max(each) for each in zip(*degrees, strict=True) if min(each)) > _MAX_DENSE)


def _gcd(a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
    if _may_be_dense(a, b):
        raise StuckError
    return a.gcd(b)


class Ring:
    """The polynomials in the kernels of one term."""

    def __init__(self, f: Term) -> None:
        self._roots: dict[Term, list[fmpq]] = {}  # base -> the fractional powers taken of it
        self._rates: dict[Term, list[fmpq]] = {}  # m -> every q for which exp(q·m) occurs
        self._exponents: dict[Term, list[tuple[Term, fmpq]]] = {}
        self._seen: dict[Term, None] = {}
        self._survey(f)
        self._orders = {base: _common_unit([fmpq(1), *qs]) for base, qs in self._roots.items()}
        self._units = {m: _common_unit(qs) for m, qs in self._rates.items()}
        kernels = {t for t in self._seen if _is_kernel(t) and not self._orders.get(t)}
        for base, qs in self._roots.items():
            kernels |= {base ** (self._orders[base] or q - q.floor()) for q in qs}
        for m, qs in self._rates.items():
            kernels |= {exp(m * (self._units[m] or abs(q))) for q in qs}
        if len(kernels) > _MAX_KERNELS:
            raise StuckError
        # Outer kernels come first, so that a root leads the relation that defines it.
        self.kernels = sorted(kernels, key=lambda term: term.rank, reverse=True)
        self.context = fmpq_mpoly_ctx.get(("k", len(kernels) + 1), "lex")
        self._generators = dict(zip(self.kernels, self.context.gens(), strict=False))
        self._one = self.context.constant(1)
        self._quotients: dict[Term, Quotient] = {}

    def _survey(self, term: Term) -> None:
        if term in self._seen:
            return
        self._seen[term] = None
        if term.op == "exp":
            self._exponents[term] = expand(term.args[0]).summands()
            for m, q in self._exponents[term]:
                self._rates.setdefault(m, []).append(q)
        elif term.op in ("add", "mul"):
            for arg, q in term.pairs():
                self._survey(arg)
                if term.op == "mul" and q.q != 1:
                    self._roots.setdefault(arg, []).append(q)

    def _power(self, x: Quotient, n: fmpq | fmpz) -> Quotient:
        top, bottom = x if n >= 0 else x[::-1]
        return raised(top, abs(int(n))), raised(bottom, abs(int(n)))

    def _kernel(self, kernel: Term, n: fmpq) -> Quotient:
        return self._power((self._generators[kernel], self._one), n)

    def _factor(self, base: Term, q: fmpq) -> list[Quotient]:
        if q.q == 1:
            return [self._power(self._convert(base), q)]
        whole, unit = q.floor(), self._orders[base] or q - q.floor()
        root = self._kernel(base**unit, (q - whole) / unit)
        return [self._power(self._convert(base), whole), root]

    def _convert(self, term: Term) -> Quotient:
        if term in self._quotients:
            return self._quotients[term]
        top, bottom = self._one, self._one
        if term.op in ("add", "num"):
            top = self._one * term.value
            for arg, weight in term.pairs():
                a, b = self._convert(arg)
                if b == bottom:
                    top += a * weight
                else:
                    shared = _gcd(b, bottom)
                    top = times(top, b / shared) + times(a * weight, bottom / shared)
                    bottom = times(bottom, b / shared)
        elif term.op in ("mul", "exp"):
            parts = [part for base, q in term.pairs() for part in self._factor(base, q)]
            for m, q in self._exponents.get(term, []):
                unit = self._units[m] or abs(q)
                parts.append(self._kernel(exp(m * unit), q / unit))
            for a, b in parts:
                top, bottom = times(top, a), times(bottom, b)
        else:
            unit = self._orders.get(term) or fmpq(1)
            top, bottom = self._kernel(term**unit, 1 / unit)
        if bottom.is_zero():
            raise UndefinedError
        self._quotients[term] = top, bottom
        return top, bottom

    def _relations(self) -> list[fmpq_mpoly]:
        """Polynomials that vanish: root^n - base, and cos² + sin² - 1."""
        found = []
        for base, unit in sorted(self._orders.items(), key=lambda item: item[0].rank, reverse=True):
            if unit and not _is_kernel(base) and (value := self._convert(base))[1].is_constant():
                found.append(self._kernel(base**unit, 1 / unit)[0] - value[0] / value[1])
        for kernel, generator in self._generators.items():
            if kernel.op == "cos" and (partner := sin(kernel.args[0])) in self._generators:
                found.append(generator**2 + self._generators[partner] ** 2 - 1)
        return found

    def quotient(self, f: Term) -> Quotient:
        """Numerator and denominator in lowest terms. The latter is not 0 where f is defined."""
        top, bottom = self._convert(f)
        if max(height(top), height(bottom)) > _MAX_HEIGHT:
            raise StuckError
        shared = _gcd(top, bottom)
        top, bottom = top / shared, bottom / shared
        for relation in self._relations():
            lead = relation.monomial(0)
            steps = min(int(d // e) for d, e in zip(top.degrees(), lead, strict=True) if e)
            if len(top) * comb(len(relation) + max(steps, 0), len(relation)) > 10 * _MAX_PAIRS:
                raise StuckError
            top %= relation
        shared = _gcd(top, bottom)
        return top / shared, bottom / shared

    def term(self, p: fmpq_mpoly) -> Term:
        """A polynomial as a term again."""
        if len(p) > MAX_TERMS:
            raise StuckError
        return total((product(zip(self.kernels, m, strict=False)), c) for m, c in p.terms())


def _is_kernel(term: Term) -> bool:
    return term.op not in ("add", "mul", "num", "exp")


def _common_unit(rationals: list[fmpq]) -> fmpq | None:
    """A rational of which all are small multiples."""
    unit = reduce(fmpq.gcd, rationals, fmpq(0))
    return unit if max(map(abs, rationals)) <= _MAX_ROOT * unit else None


@remembered
def cancel(f: Term) -> Term:
    """The term as one fraction in lowest terms, if it is small enough for that."""
    if f.op not in ("add", "mul") or f.size < 3:
        return f
    try:
        ring = Ring(f)
        top, bottom = ring.quotient(f)
        return ring.term(top) / ring.term(bottom)
    except StuckError:
        return f


@remembered
def is_zero(f: Term) -> bool:
    """Whether exact algebra shows that a term vanishes wherever it is defined."""
    try:
        return f is ZERO or bool(Ring(f).quotient(f)[0].is_zero())
    except StuckError:
        return False


@remembered
def factor(f: Term) -> tuple[fmpq, Factors]:
    """A rational, and powers of polynomials in the kernels, whose product is f."""
    if f.op == "num":
        return f.value, []
    ring = Ring(f)
    scale, found = fmpq(1), []
    for p, side in zip(ring.quotient(f), (1, -1), strict=True):
        if p.is_zero():
            return fmpq(0), []
        if len(p) <= _FACTOR_TERMS and height(p) <= _FACTOR_HEIGHT and not _may_be_dense(p):
            tick(20 + 10 * len(p))
            content, parts = p.factor()
        else:
            content, parts = fmpq(1), [(p / p.term_content(), 1), (p.term_content(), 1)]
        scale *= content**side
        found += [(ring.term(part), side * int(n)) for part, n in parts if not part.is_one()]
    return scale, sorted(found, key=lambda pair: pair[0].rank)


def factored(scale: fmpq, factors: Factors) -> Term:
    """The product that `factor` describes."""
    return product([(number(scale), 1), *factors])


def expanded(f: Term) -> Term:
    """f multiplied out, with its roots reduced, unless it then has a denominator or a factor."""
    scale, parts = factor(f)
    return parts[0][0] * scale if len(parts) == 1 and parts[0][1] == 1 else f


def collect(f: Term, chosen: Callable[[Term, fmpq], bool]) -> dict[Term, Term]:
    """f as Σ key·value, where each key is the product of the chosen factors of some summands."""
    groups: dict[Term, list[tuple[Term, fmpq]]] = {}
    for term, weight in f.summands():
        factors = term.factors()
        key = product(pair for pair in factors if chosen(*pair))
        rest = product(pair for pair in factors if not chosen(*pair))
        groups.setdefault(key, []).append((rest, weight))
    return {key: total(summands) for key, summands in groups.items()}


def root_split(f: Term, root: Term) -> tuple[Term, Term] | None:
    """(a, b) with f = a + b·root, for a square root."""
    if root.op != "mul" or root.weights != (HALF,):
        return None
    groups = collect(f, lambda base, q: base is root.args[0] and q.q == 2)
    a = groups.pop(ONE, ZERO)
    return a, total((value * (key / root), 1) for key, value in groups.items())
