"""Moving a case's parameters: towards a failure, and then towards round numbers."""

import math
from collections.abc import Callable

from ...numerics.search import minimum_in_cube
from .cases import Case

_DIGITS = 4
_STRIDE = 1 / 16  # of a parameter's range
_STEPS = 14  # along one parameter, before the next has its turn
_SWEEPS = 4


def maximise(case: Case, ratio: Callable[[Case], float]) -> None:
    """Call `ratio` on cases near this one, moving towards where it is highest.

    The worst case usually lies at a cliff, such as an atom just likely enough to count. Short steps
    along one parameter at a time find that edge more often than steps along all of them do.
    """
    free = [i for i, p in enumerate(case.parameters) if p.low < p.high and _matters(case, i, ratio)]
    for i in free * _SWEEPS:
        case = _best_along(case, i, ratio)


def _matters(case: Case, i: int, ratio: Callable[[Case], float]) -> bool:
    """Whether a parameter moves the ratio. For many claims the location and the scale do not."""
    share = case.parameters[i].share(case.values[i])
    nudged = _moved(case, i, share + (_STRIDE if share < 0.5 else -_STRIDE))
    return not math.isclose(ratio(nudged), ratio(case), rel_tol=1e-4)


def _best_along(case: Case, i: int, ratio: Callable[[Case], float]) -> Case:
    start = [case.parameters[i].share(case.values[i])]
    best, _ = minimum_in_cube(lambda x: -ratio(_moved(case, i, *x)), start, _STEPS, stride=_STRIDE)
    return _moved(case, i, *best)


def _moved(case: Case, i: int, share: float) -> Case:
    return case.moved(i, case.parameters[i].at(share, _DIGITS))


def tidy(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Give each parameter its simplest value, or else its fewest digits, while the case fails."""
    for digits in (0, 1, 2):
        for i, p in enumerate(case.parameters):
            simpler = case.moved(i, p.rounded(case.values[i], digits) if digits else p.simple)
            if simpler != case and fails(simpler):
                case = simpler
    return case
