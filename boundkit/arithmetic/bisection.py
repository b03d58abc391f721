"""The least whole number that passes a test."""

from collections.abc import Callable


def least_passing(passes: Callable[[int], bool], failing: int, passing: int) -> int:
    """Bisect to a k in (failing, passing] that passes while k - 1 fails.

    That k is the least if the test is monotone. `bisect` cannot do this past 2**63.
    """
    while passing - failing > 1:
        middle = (failing + passing) // 2
        if passes(middle):
            passing = middle
        else:
            failing = middle
    return passing
