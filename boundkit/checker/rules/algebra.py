"""Rules of algebra. Each argues at one point at a time, so f need not be smooth."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from math import comb, prod

from flint import fmpq, fmpq_mpoly

from ..algebra.calculus import recurrence
from ..algebra.functions import cos, log, psi, replace, sin
from ..algebra.polynomials import Factors, Ring, factor, times
from ..algebra.terms import ONE, ZERO, Term, is_even, number, total
from ..analysis.rationals import rational
from ..budget import tick
from ..goals import NONNEGATIVE, Condition, Goal
from .premises import Premises, require, require_equal, rule, rule_on_any_box

_MAX_COEFFICIENTS = 4000
_MAX_SHIFT_BITS = 20_000
_TOO_LARGE = "the polynomial is too large"


@rule_on_any_box
def smoothing(use: Premises, goal: Goal) -> Iterator[Goal]:
    """Where operands have known signs, abs, max, floor, powers, roots and logs simplify."""
    yield goal.about(use.smoothed(goal.f, goal.box))


def _require_sign(use: Premises, goal: Goal, scale: fmpq, parts: Factors) -> None:
    """The goal holds of scale·Π part^n. A denominator is not 0 where f is defined."""
    for part, n in parts:
        if n % 2 or (goal.strict and n > 0):
            sign = use.sign(part, goal.box, goal.strict and n > 0)
            require(sign is not None, "a factor has no known sign")
            scale *= (sign or 0) ** (2 - n % 2)
    require(scale > 0 or (scale == 0 and not goal.strict), "the factors give the wrong sign")


@rule
def factors(use: Premises, goal: Goal) -> Iterable[Goal]:
    """Over one denominator, f has the sign that the signs of its irreducible factors give."""
    _require_sign(use, goal, *factor(goal.f))
    return ()


@rule
def monomial(use: Premises, goal: Goal) -> Iterable[Goal]:
    """A product, as it stands, has the sign that its factors give. A root is as its base."""
    require(len(goal.f.summands()) == 1, "the term is not a product")
    [(term, scale), *_] = goal.f.summands()
    parts = [(base, int(q) if q.q == 1 else 1) for base, q in term.factors()]
    _require_sign(use, goal, scale, parts)
    return ()


@rule_on_any_box
def summands(use: Premises, goal: Goal, first: Term, others: tuple[Term, ...]) -> Iterator[Goal]:
    """A sum is >= 0 if each part is. It is > 0 if the first part is, too."""
    require_equal(goal.f, total((part, 1) for part in (first, *others)))
    for part in (first, *others):
        use.require_defined(part, goal.box, goal.f)
    yield goal.about(first)
    yield from (goal.about(part, False) for part in others)


def _require_difference(use: Premises, goal: Goal, p: Term, n: Term) -> None:
    require_equal(goal.f, p - n)
    use.require_defined(p, goal.box, goal.f)
    use.require_defined(n, goal.box, goal.f)


@rule_on_any_box
def squares(use: Premises, goal: Goal, p: Term, n: Term, partly: bool) -> Iterator[Goal]:
    """p - n >= 0 if p >= 0 and p² - n² >= 0. The latter may hold `partly`: where n >= 0."""
    _require_difference(use, goal, p, n)
    yield goal.about(p, False)
    given = (*goal.given, Condition(n, NONNEGATIVE)) if partly else goal.given
    yield Goal(p**2 - n**2, goal.box, goal.strict, given)


@rule_on_any_box
def logarithms(use: Premises, goal: Goal, p: Term, n: Term) -> Iterator[Goal]:
    """p - n >= 0 if p > 0, n > 0 and log p - log n >= 0."""
    _require_difference(use, goal, p, n)
    yield goal.about(p, True)
    yield goal.about(n, True)
    yield goal.about(log(p) - log(n))


def polynomial(f: Term) -> tuple[Ring, fmpq_mpoly]:
    """f as a polynomial in its kernels."""
    ring = Ring(f)
    top, bottom = ring.quotient(f)
    require(bottom.is_constant(), "the term has a denominator")
    return ring, top / bottom.leading_coefficient()


def _is_open_map(term: Term) -> bool:
    """Whether a smooth term certainly has no local extremum, so stays inside its enclosure."""
    if term.function and term.function.trend:
        return _is_open_map(term.args[0])
    moving = [(arg, q) for arg, q in term.pairs() if arg.names]
    if term.op == "add":
        apart = sum(len(arg.names) for arg, _ in moving) == len(term.names)
        return apart and any(_is_open_map(arg) for arg, _ in moving)
    if term.op == "mul" and len(term.args) == len(moving) == 1:
        return not is_even(moving[0][1]) and _is_open_map(moving[0][0])
    return term.op == "var"


def _onto_orthant(p: fmpq_mpoly, i: int, low: fmpq | None, high: fmpq | None) -> fmpq_mpoly:
    """A polynomial that has on t > 0 the signs that p has between the bounds of generator i."""
    context = p.context()
    generators = list(context.gens())
    t = generators[i]

    def put(q: fmpq_mpoly, image: fmpq_mpoly) -> fmpq_mpoly:
        tick(len(q))
        return q.compose(*generators[:i], image, *generators[i + 1 :])

    if low is None:
        assert high is not None  # the caller needs one bound
        return put(p, high - t)
    if high is None:
        return put(p, low + t)
    p, degree = put(p, low + (high - low) * t), p.degrees()[i]
    mirrored = {(*m[:i], degree - m[i], *m[i + 1 :]): c for m, c in p.terms()}
    return put(context.from_dict(mirrored), 1 + t)


@rule
def coefficients(use: Premises, goal: Goal) -> Iterable[Goal]:
    """A polynomial is >= 0 if its Bernstein coefficients over the ranges of its kernels are.

    It is > 0 if one of them is, and no kernel reaches an end of its range.
    """
    ring, p = polynomial(goal.f)
    degrees = p.degrees()
    require(prod(d + 1 for d in degrees) <= _MAX_COEFFICIENTS, _TOO_LARGE)
    for i, kernel in enumerate(ring.kernels):
        if degrees[i] > 0:
            bounds = [rational(x) if x.is_finite() else None for x in goal.box.enclose(kernel)]
            if kernel.label:
                bounds = [*goal.box[kernel.label].rational_ends(-1)]
            bits = [end.height_bits() for end in bounds if end is not None]
            require(bits, "a kernel has no bound")
            require(max(bits) * degrees[i] <= _MAX_SHIFT_BITS, _TOO_LARGE)
            if goal.strict:
                require(_is_open_map(kernel), "a kernel may reach its bound")
                use.require_smooth(kernel, goal.box)
            p = _onto_orthant(p, i, *bounds)
    require(all(c > 0 for c in p.coeffs()), "a coefficient is negative")
    require(not (goal.strict and p.is_zero()), "every coefficient is 0")
    return ()


@rule
def ordering(use: Premises, goal: Goal, least: fmpq) -> Iterable[Goal]:
    """A polynomial in variables above `least` is >= 0 if, in each of their orders, it has no
    negative coefficient as a polynomial in the gaps between them.
    """
    require(not goal.strict, "the gaps may be 0")
    require(all(span.low is number(least) for span in goal.box.ranges), "a variable may be less")
    ring, p = polynomial(goal.f)
    require(all(kernel.op == "var" for kernel in ring.kernels), "a kernel is not a variable")
    count = len(ring.kernels)
    size = comb(max(p.total_degree(), 0) + count + 1, count)
    require(count <= 4 and size <= _MAX_COEFFICIENTS and least.height_bits() < 100, _TOO_LARGE)
    *gaps, spare = ring.context.gens()
    for order in permutations(range(count)):
        tick(size)
        images = (sum(gaps[:place], gaps[place]) + least for place in order)
        require(all(c > 0 for c in p.compose(*images, spare).coeffs()), "a coefficient is negative")
    return ()


def quadratic(ring: Ring, p: fmpq_mpoly, i: int) -> tuple[Term, Term]:
    """a and 4ac - b², where p is a·k² + b·k + c in its kernel i."""
    require(p.degrees()[i] == 2, "the term is not quadratic in the kernel")
    slope = p.derivative(i)
    a, b, c = (q.subs({i: 0}) for q in (slope.derivative(i) / 2, slope, p))
    return ring.term(a), ring.term(4 * times(a, c) - times(b, b))


@rule
def discriminant(use: Premises, goal: Goal, kernel: Term) -> Iterator[Goal]:
    """a·k² + b·k + c >= 0 for any k at all, if a > 0 and 4ac - b² >= 0."""
    ring, p = polynomial(goal.f)
    require(kernel in ring.kernels, "the term has no such kernel")
    lead, spare = quadratic(ring, p, ring.kernels.index(kernel))
    yield goal.about(lead, True)
    yield goal.about(spare)


@rule
def addition(
    use: Premises, goal: Goal, waves: tuple[tuple[Term, tuple[Term, ...]], ...]
) -> Iterator[Goal]:
    """The addition formulas: each sine or cosine comes with angles that add up to its operand."""
    changes = {}
    for wave, angles in waves:
        require(wave.op in ("sin", "cos"), "the term is not a sine or a cosine")
        require(wave.args[0] is total((a, 1) for a in angles), "the angles do not add up")
        s, c = ZERO, ONE
        for angle in angles:
            use.require_defined(angle, goal.box, goal.f)
            s, c = s * cos(angle) + c * sin(angle), c * cos(angle) - s * sin(angle)
        changes[wave] = s if wave.op == "sin" else c
    yield goal.about(replace(goal.f, changes))


@rule_on_any_box
def shift(use: Premises, goal: Goal, kernel: Term, by: int) -> Iterator[Goal]:
    """loggamma(u + 1) = loggamma(u) + log(u) for u > 0, and so for the derivatives of each side."""
    require(kernel.op == "psi", "the term is not loggamma or a derivative of it")
    u, order = kernel.args[0], kernel.value
    moved = psi(u + by, order)
    if by < 0:
        require(use.sign(u + by, goal.box) == 1, "the operand may leave the domain")
    rises = ((recurrence(u + k, order), -1 if by > 0 else 1) for k in range(min(by, 0), max(by, 0)))
    yield goal.about(replace(goal.f, {kernel: moved + total(rises)}))
