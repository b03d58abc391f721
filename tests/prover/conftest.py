"""A second opinion in mpmath on the formula as typed, and a search whose samples tell lies."""

import random
from fractions import Fraction

import pytest
from mpmath import mp

from boundkit.checker.budget import budget
from boundkit.prover.tactics.order import Prover
from boundkit.symbolic.systems import MPMATH

RELATIONS = {"<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}, "==": {0}, "!=": {-1, 1}}


class Oracle:
    """Shares no code with the prover. Where a formula is undefined or enormous, it gives nan."""

    def value(self, node, point):
        if node.op == "number":
            return MPMATH.number(Fraction(node.label))
        if node.op == "name":
            return {"e": +mp.e, "pi": +mp.pi, **point}[node.label]
        if node.op in ("sum", "prod"):  # of finitely many terms
            low, high = (self.value(end, point) for end in node.args[1:])
            indices = range(int(mp.ceil(low)), int(mp.floor(high)) + 1)
            terms = (self.value(node.args[0], {**point, node.label: mp.mpf(k)}) for k in indices)
            return mp.fsum(terms) if node.op == "sum" else mp.fprod(terms)
        args = [self.value(arg, point) for arg in node.args]
        if not all(map(mp.isfinite, args)):
            return mp.nan
        if node.op in ("exp", "sinh", "cosh", "gamma", "erf", "erfc") and abs(args[0]) > 1e200:
            return mp.nan
        if node.op in ("sin", "cos", "tan", "^") and abs(args[-1]) > 1e40:
            return mp.nan
        own = {
            "+": lambda *terms: sum(terms),
            "neg": lambda x: -x,
            "*": lambda x, y: x * y,
            "/": lambda x, y: x / y if y else mp.nan,
            "^": MPMATH.power,
            "min": min,
            "max": max,
            "log2": lambda x: MPMATH.apply("log", [x]) / mp.log(2),
        }
        result = own[node.op](*args) if node.op in own else MPMATH.apply(node.op, args)
        return result if mp.isfinite(result) else mp.nan

    def gap(self, left, right, point):
        """left - right, or 0 if two precisions cannot agree on it. `point` holds Fractions."""
        gaps = []
        for digits in (120, 200):
            with mp.workdps(digits):
                at = {name: self.number(x) for name, x in point.items()}
                gaps.append(self.value(left, at) - self.value(right, at))
        if mp.isnan(gaps[1]):
            return mp.nan
        return gaps[1] if abs(gaps[0] - gaps[1]) < abs(gaps[1]) / 1000 else mp.zero

    def number(self, x):
        from boundkit.symbolic.parser import parse_statement

        if isinstance(x, str):
            return self.value(parse_statement(f"{x} > 0").claim.sides[0], {})
        return MPMATH.number(x)

    def holds(self, chain, point):
        gaps = [(self.gap(a, b, point), op) for a, op, b in chain.links()]
        return all(not mp.isnan(gap) and mp.sign(gap) in RELATIONS[op] for gap, op in gaps)


class GullibleSearch(Prover):
    """Sampling screens out most false goals. Without it, each tactic must refuse them itself."""

    def __init__(self, seed=0):
        super().__init__()
        self.rng = random.Random(seed)

    def trend(self, f, box):
        honest = super().trend(f, box)
        return honest if honest is not None else self.rng.choice([1, -1, None])

    def is_plausible(self, goal):
        return True


@pytest.fixture(scope="session")
def oracle():
    return Oracle()


@pytest.fixture(scope="session")
def gullible():
    return GullibleSearch


@pytest.fixture
def clock():
    with budget(60):
        yield
