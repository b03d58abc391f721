"""Moving a case's parameters: towards a failure, and then towards round numbers."""

import math
from collections.abc import Callable

from ...arithmetic.search import minimum_in_cube
from .cases import Case

_DIGITS = 4
# A share of each range. The worst case usually lies at a cliff, such as an atom just likely enough
# to count, and longer steps jump over it.
_STRIDE = 1 / 16


def maximise(case: Case, ratio: Callable[[Case], float], evaluations: int) -> None:
    """Call `ratio` on about so many cases near this one, moving towards where it is highest."""
    parameters = case.parameters
    start = {i: p.share(case.values[i]) for i, p in enumerate(parameters) if p.low < p.high}

    def ratio_at(shares: dict[int, float]) -> float:
        return ratio(case.moved({i: parameters[i].at(x, _DIGITS) for i, x in shares.items()}))

    def matters(i: int) -> bool:
        nudged = start[i] + (_STRIDE if start[i] < 0.5 else -_STRIDE)
        return not math.isclose(ratio_at({i: nudged}), ratio(case), rel_tol=1e-4)

    # Many claims do not depend on the location or the scale at all.
    if free := [i for i in list(start)[:evaluations] if matters(i)]:
        minimum_in_cube(
            lambda shares: -ratio_at(dict(zip(free, shares, strict=True))),
            [start[i] for i in free],
            evaluations,
            stride=_STRIDE,
        )


def tidy(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Give each parameter its simplest value, or else its fewest digits, while the case fails."""
    for digits in (0, 1, 2):
        for i, p in enumerate(case.parameters):
            simpler = case.moved({i: p.rounded(case.values[i], digits) if digits else p.simple})
            if simpler != case and fails(simpler):
                case = simpler
    return case
