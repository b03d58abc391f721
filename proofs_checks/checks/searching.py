"""Tests on many instances: Hypothesis draws them, and an optimiser moves the tightest."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from numbers import Real
from typing import Any

from flint import arb

from boundkit.errors import InputError, UnmetHypothesisError, quoted
from boundkit.numerics import Number, cached_property, count, least_passing, minimum_in_cube
from boundkit.precision import workprec
from boundkit.strategies import Parameter
from boundkit.symbolic import BALLS
from boundkit.verdicts import Status

from ..finding import Constant, Finding
from .formulas import Checkable, Typed
from .instances import BITS, Outcome, finding, outcome, read_claim, replayed
from .proofs import read_constant

MAX_INSTANCES = 10**6

_GRID = 1000
_DIGITS = 4
_STEPS_TO_DOUBLE = 1 << 20
_REACH = 40 * _STEPS_TO_DOUBLE  # a constant is sought within 2^±40 of its printed value


class Family:
    """Instances that `build` makes from named parameters. Claims that share a family share them.

    A parameter is a pair (low, high), a list of choices, a Hypothesis strategy or one value. A pair
    of integers gives integers, and a positive range is covered evenly in the logarithm. `draws`
    instances are drawn, and each search takes up to `steps` more. `build` may raise
    UnmetHypothesisError to pass over an instance.
    """

    def __init__(
        self, build: Callable[..., Any], /, *, draws: int = 60, steps: int = 40, **parameters: Any
    ) -> None:
        self.build, self._made = build, dict[tuple[Any, ...], Instance]()
        self.parameters = {
            k: [x] if isinstance(x, str | Real) else x for k, x in parameters.items()
        }
        self.draws = count(draws, "draws", most=MAX_INSTANCES)
        self.steps = count(steps, "steps", least=0, most=MAX_INSTANCES)
        ranges = {name: x for name, x in parameters.items() if isinstance(x, tuple)}
        for name, span in ranges.items():
            if span == (0, 1) and all(isinstance(end, int) for end in span):
                raise InputError(f"write {name}=(0.0, 1.0) for reals, or [0, 1] for two integers")
        self.knobs = {name: Parameter.read(name, span) for name, span in ranges.items()}

    def at(self, point: dict[str, Any]) -> Instance:
        """The instance at a point, which gives each range's parameter as a share of its length."""
        arguments = {name: point[name] for name in self.parameters}
        for name, knob in self.knobs.items():
            arguments[name] = knob.at(point[name], _DIGITS)
        # Searches that start from the same instance try many of the same neighbours.
        key = tuple(x if name in self.knobs else id(x) for name, x in arguments.items())
        return self._made.setdefault(key, Instance(self, point, arguments))

    @cached_property
    def drawn(self) -> list[Instance]:
        """The instances that Hypothesis draws, with a fixed seed."""
        from hypothesis import strategies as st

        from boundkit.strategies import simplest

        # Hypothesis favours tiny floats and small integers, but chooses from a list evenly.
        share = st.sampled_from([i / _GRID for i in range(_GRID + 1)])
        space = {
            name: st.sampled_from(x) if isinstance(x, list | range) else x
            for name, x in self.parameters.items()
        } | dict.fromkeys(self.knobs, share)
        points: list[Any] = []
        simplest(st.fixed_dictionaries(space), points.append, self.draws, seed=0)
        return [self.at(point) for point in points]


@dataclass(frozen=True, eq=False)
class Instance:
    family: Family
    point: dict[str, Any]
    arguments: dict[str, Any]

    @cached_property
    def made(self) -> Any:
        with workprec(BITS):
            return self.family.build(**self.arguments)

    @property
    def witness(self) -> dict[str, str]:
        return {name: quoted(str(x), 200).strip("'") for name, x in self.arguments.items()}


class _Trials:
    """The instances that met the conditions, each with its outcome."""

    def __init__(self, reading: Checkable, fixed: dict[str, Any]) -> None:
        self.reading, self.fixed = reading, fixed
        self.tried: dict[str, tuple[Instance, Outcome]] = {}

    def margin(self, instance: Instance) -> float:
        """The instance's margin, or 3, which is above any, if it does not count."""
        key = f"{id(instance.family)} {instance.arguments}"
        if key not in self.tried:
            try:
                found = outcome(self.reading, instance.made, **self.fixed)
            except UnmetHypothesisError:
                found = None
            if found is None:
                return 3
            self.tried[key] = instance, found
        margin = self.tried[key][1].margin
        return 3 if math.isnan(margin) else margin

    def run(self, family: Family) -> None:
        start = min(family.drawn, key=self.margin)

        def objective(shares: list[float]) -> float:
            moved = dict(zip(family.knobs, shares, strict=True))
            return self.margin(family.at(start.point | moved))

        if family.steps and family.knobs:
            minimum_in_cube(objective, [start.point[name] for name in family.knobs], family.steps)

    def worst(self, name: str, *, minimize: bool) -> float | None:
        """The best value of a positive constant at which every instance passes."""

        # Exponents of 2 in small steps, from the printed value. A higher one is safer.
        def value(steps: int) -> float:
            exponent = (steps if minimize else -steps) / _STEPS_TO_DOUBLE
            return float(self.fixed[name]) * math.exp2(exponent)

        def passes(instance: Instance, steps: int) -> bool:
            found = outcome(self.reading, instance.made, **{name: arb(value(steps))})
            return found is None or found.margin >= 0

        needed = -_REACH
        for instance, _ in sorted(self.tried.values(), key=lambda pair: pair[1].margin):
            if not passes(instance, needed):
                needed = least_passing(partial(passes, instance), needed, _REACH)
        return value(needed) if abs(needed) < _REACH and self.fixed[name] > 0 else None


def search(
    formula: Any,
    over: Family | Iterable[Family],
    where: Any = (),
    *,
    subject: str | None = None,
    printed: Number | None = None,
    supplied: bool = False,
    minimize: str | None = None,
    maximize: str | None = None,
) -> Finding:
    """Test a formula, or a `Theorem`, on the instances of one family or several. Never a proof.

    A violation is refuted if its numbers are certified, and otherwise rejected. With `printed` and
    `minimize` or `maximize`, the worst value of that constant that was met is reported too.

    >>> waves = Family(lambda x: {"x": x, "y": math.sin(x)}, x=(0.01, 3.0))
    >>> search("y <= x", waves).status, search("y <= x/2", waves).status
    ('tested', 'rejected')
    """
    reading, name, fixed = read_claim(formula, where, subject), "", {}
    if printed is not None or minimize or maximize:
        if not isinstance(reading, Typed):
            raise InputError("fix a Theorem's constants with its method `substitute`")
        name, number = read_constant(reading.statement, printed, minimize, maximize)
        with workprec(BITS):
            fixed[name] = BALLS.evaluate(number, Fraction)
    state, families = _Trials(reading, fixed), [over] if isinstance(over, Family) else list(over)
    for family in families:
        state.run(family)
    tried = list(state.tried.values())
    if not tried:
        return finding(Status.UNDECIDED, reading, None, evidence="No instance met the conditions.")
    for status in (Status.REFUTED, Status.REJECTED, Status.UNDECIDED, Status.TESTED):
        if chosen := [pair for pair in tried if status in (pair[1].status, Status.TESTED)]:
            break
    instance, found = min(chosen, key=lambda pair: pair[1].margin)
    constant = None
    if name:
        worst = state.worst(name, minimize=bool(minimize))
        constant = Constant(name, number.text(), supplied, worst=worst)
    made = finding(
        status,
        reading,
        instance.made,
        evidence="" if status == Status.TESTED else found.sides,
        witness=instance.witness,
        instances=len(tried),
        margin=found.margin,
        constant=constant,
    )
    return replayed(made, reading, instance.made, **fixed)
