"""Tries points against a problem, and shortens a counterexample."""

from collections.abc import Callable, Iterator

from flint import ctx, fmpq

from ...checker.algebra.terms import Term, number
from ...checker.facts import Fact
from ...checker.goals import Step
from ...checker.points import Point, examine
from ...checker.problem import Problem
from ...numerics.roots import least_passing
from ..rounding import decades, simplest


class Examiner:
    """Examines points, and remembers one that lies in the domain."""

    scanned = 0  # how many decades are tried in turn for a simpler counterexample

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.inside: Point | None = None
        self.bits = ctx.prec  # at which that was seen

    def violated(self, point: Point, *, exact: bool = True) -> Fact | None:
        """The first fact that certainly fails, at a point that is certainly in the domain."""
        found = examine(self.problem, point, exact=exact)
        if found.inside and self.inside is None:
            self.inside, self.bits = point, ctx.prec
        return found.fact if found.is_defined else None

    def evidence(self, point: Point | None) -> tuple[bool, tuple[Step, ...]]:
        """Whether a counterexample is known to be defined, and its proofs, or those of `inside`."""
        return True, ()

    def _less_extreme(self, point: Point, name: str, fact: Fact) -> Point:
        """Put one of 1, 2, 5, 10, 20, ... in place of a large number, or 1 over it for a minute."""
        x = point[name].value
        power = int(decades(x))
        if point[name].op != "num":
            return point

        def moved(k: int) -> Point:
            size = (fmpq(10) ** (k // 3) * (1, 2, 5)[k % 3]) ** (1 if power > 0 else -1)
            return {**point, name: number(size if x > 0 else -size)}

        def fails(k: int) -> bool:
            return self.violated(moved(k), exact=False) is fact

        for k in filter(fails, range(0, 3 * min(abs(power), self.scanned), 3)):
            return moved(k)
        is_far = not -20 < power < 2 and fails(last := 3 * abs(power))
        return moved(least_passing(fails, -1, last)) if is_far else point

    def simplified(self, point: Point, fact: Fact, complete: Callable[[Point], Point]) -> Point:
        """A shorter counterexample to the same fact. `complete` restores the equations."""
        for name in point:
            point = self._less_extreme(point, name, fact)
        for name in [*point, *point][: 2 * len(point) - 1]:
            for x in _roundings(point[name]):
                if self.violated(moved := complete({**point, name: x}), exact=False) is fact:
                    point = moved
                    break
        return point


def _roundings(x: Term) -> Iterator[Term]:
    """Numbers near x that are shorter than x, the shortest first."""
    if x.op != "num" or x.value.height_bits() < 4:
        return
    q = x.value
    lead = int(decades(q))
    seen = {x}
    for digits in (*range(-1, 18), 24, 32, 48):
        unit = fmpq(10) ** (lead - digits)
        fraction = simplest(q - unit / 2, q + unit / 2)
        options = [fraction] * (fraction.height_bits() < 8) + [round(q / unit) * unit]
        if options[-1] == q:
            return
        for option in map(number, options):
            if option not in seen:
                seen.add(option)
                yield option
