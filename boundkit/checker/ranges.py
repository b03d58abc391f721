"""Where the bound variable of an operator runs."""

from math import inf

from .algebra.operators import Operator, bind
from .algebra.terms import ONE, Term, variable
from .budget import StuckError
from .goals import NONNEGATIVE, POSITIVE, Condition, Span
from .laws import MEANS, support

Range = tuple[Span, tuple[Condition, ...]]


def far(name: str) -> Span:
    """More than all the values that bear on a limit."""
    return Span(name, ONE * 2, None)


def ranges(operator: Operator, name: str) -> list[Range]:
    """The sets that together are its range, for a variable of this name.

    A sum runs over the integers from one end to the other, and the rest over open intervals. An
    integral has a second set, for ends in reverse order.
    """
    if operator.op in MEANS:
        operator = bind(MEANS[operator.op].op, name, ONE, *support(operator))
    if operator.ends == (inf,) and operator.op == "limit":
        return [(far(name), ())]
    if len(operator.ends) != 2:
        raise StuckError("the operator has no range")
    whole = operator.op in ("sum", "prod")
    orders = [operator.ends, operator.ends[::-1]][: 1 + (operator.op == "integral")]
    found = []
    for low, high in orders:
        if low != inf and high != -inf:
            ends = [(end, side) for end, side in ((low, 1), (high, -1)) if isinstance(end, Term)]
            gaps = [(variable(name) - end) * side for end, side in ends]
            given = tuple(Condition(gap, NONNEGATIVE if whole else POSITIVE) for gap in gaps)
            known = {side: end for end, side in ends if end.op == "num"}
            closed = frozenset(known if whole else ())
            if len(known) < 2 or known[1].value < known[-1].value + whole:
                found.append((Span(name, known.get(1), known.get(-1), closed, whole), given))
    return found


def may_diverge(operator: Operator) -> bool:
    """Only a sum or a product of finitely many terms cannot."""
    is_finite = all(isinstance(end, Term) for end in operator.ends)
    return not (operator.op in ("sum", "prod") and is_finite)
