"""The sign of a constant: in balls of rising precision, or 0 by exact algebra."""

from flint import ctx

from ...precision import workprec
from ..algebra.functions import HALF
from ..algebra.polynomials import expanded, is_zero, root_split
from ..algebra.terms import Term
from ..budget import StuckError
from .enclosures import ball_sign, value
from .smoothing import smooth

_MAX_SQUARINGS = 3
_MAX_BITS = 1 << 15
_MAX_SPECIAL_BITS = 1 << 11  # past this, one call of gamma or erfc can outlast the budget


def affordable_bits(f: Term) -> int:
    """The highest precision at which one evaluation is still quick."""
    special = any(node.function.costly if node.function else node.is_operator for node in f.nodes)
    return _MAX_SPECIAL_BITS if special else _MAX_BITS


def constant_sign(f: Term, strict: bool = True) -> int | None:
    """The sign of a term with no variables: 0 by exact algebra, or else by rising precision."""
    if f.op == "num":
        return 1 if f.value > 0 else -1 if f.value < 0 else 0
    bits = first = ctx.prec
    while bits == first or bits <= affordable_bits(f):
        with workprec(bits):
            if (sign := ball_sign(value(f, {}))) is not None:
                return sign
        if bits == first and _vanishes(f):
            return 0
        bits *= 4
    return None


def _vanishes(f: Term) -> bool:
    def judge(g: Term, strict: bool) -> int | None:
        return None if g.size >= f.size else constant_sign(g)

    try:
        f = smooth(f, judge, dict, {})
        return is_zero(f) or _vanishes_in_squares(f, _MAX_SQUARINGS)
    except StuckError:
        return False


def _vanishes_in_squares(f: Term, times: int) -> bool:
    """a + b·root is 0 if a² - b²·root² is, and a - b·root is not. This undoes nested roots."""
    f = expanded(f)
    roots = {base for term, _ in f.summands() for base, q in term.factors() if q.q == 2}
    if not times or not roots:
        return False
    root = max(roots, key=lambda base: base.rank) ** HALF
    if not (pair := root_split(f, root)) or not ball_sign(value(pair[0] - pair[1] * root, {})):
        return False
    squares = pair[0] ** 2 - pair[1] ** 2 * root**2
    return is_zero(squares) or _vanishes_in_squares(squares, times - 1)
