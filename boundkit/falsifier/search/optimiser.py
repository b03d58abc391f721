"""Moving a case's parameters: towards a failure, and then towards round numbers."""

from collections.abc import Callable

from ...arithmetic.search import minimum_in_cube
from .cases import Case

_DIGITS = 4


def maximise(case: Case, ratio: Callable[[Case], float], evaluations: int) -> None:
    """Call `ratio` on some cases near this one, moving towards where it is highest."""
    free = {i: p for i, p in enumerate(case.parameters) if p.low < p.high}

    def loss(shares: list[float]) -> float:
        values = {i: free[i].at(share, _DIGITS) for i, share in zip(free, shares, strict=True)}
        return -ratio(case.moved(values))

    if start := [p.share(case.values[i]) for i, p in free.items()]:
        minimum_in_cube(loss, start, evaluations + 1)  # the first is at the case itself


def tidy(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Give each parameter its simplest value, or else its fewest digits, while the case fails."""
    for digits in (0, 1, 2):
        for i, p in enumerate(case.parameters):
            simpler = case.moved({i: p.rounded(case.values[i], digits) if digits else p.simple})
            if simpler != case and fails(simpler):
                case = simpler
    return case
