"""A search in floating point for places where a fact looks false. It certifies nothing.

It is not one of SciPy's optimisers, because it moves hundreds of points at once, at every scale
and along the borders of the domain. Differential evolution takes several times as long to refute
the false claims of the tests, and importing it takes longer than most proofs.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import cycle

import numpy as np

from ...checker.algebra.terms import Term, number
from ...checker.analysis.enclosures import evaluate, value
from ...checker.goals import NONNEGATIVE, POSITIVE, VANISHING, Span
from ...checker.points import Point
from ...numerics.balls import as_fmpq
from ...numerics.floats import Array
from ..shapes import roots
from .doubles import Doubles, as_double, double, doubles
from .landmarks import Landmarks

_STARTS, _PROPOSALS, _GENERATIONS = 12, 40, 24
_NOISE = 4e-16


class _Landscape:
    """A comparison's margin relative to its size, on the domain. Rows are points."""

    def __init__(self, landmarks: Landmarks, f: Term, rng: np.random.Generator) -> None:
        self.landmarks, self.problem, self.f, self.rng = landmarks, landmarks.problem, f, rng
        spans = self.problem.spans
        self.lows, self.highs = np.array([[*map(float, s.interval())] for s in spans]).T
        ties = [tie.term for tie in self.problem.ties if len(tie.term.names) > 1]
        self.borders = [(n, r) for g in ties for n in sorted(g.names) for r in roots(g, n)][:5]
        self.integer = np.array([span.integer for span in spans])
        self.anchors = [[float(value(x, {})) for x in landmarks.anchors(s)] or [0.0] for s in spans]

    def named(self, x: Array) -> dict[str, Array]:
        return dict(zip(self.problem.names, x.T, strict=True))

    def placed(self, x: Array) -> Array:
        x = np.clip(np.where(self.integer, np.round(x), x), self.lows, self.highs)
        for name, r in self.landmarks.solutions[0].items():
            x[:, self.problem.names.index(name)] = doubles(r, self.named(x))
        return x

    def margins(self, x: Array) -> Array:
        at, plain = self.named(x), dict[Term, Doubles]()
        doubles(self.f, at, plain)
        noise = 1 + _NOISE * self.rng.choice([-2.0, -1.0, 1.0, 2.0], (7, len(x)))
        rounding = dict(zip(self.f.nodes, cycle(noise)))
        known = {node: x for node, x in plain.items() if node.is_operator}  # these are costly
        disturbed = evaluate(lambda u, args: double(u, args) * rounding[u], self.f, at, known)
        error = np.abs(disturbed - plain[self.f])
        sizes = [np.abs(plain.get(term, 1.0)) * as_double(abs(q)) for term, q in self.f.summands()]
        margin = (plain[self.f] + 16 * error) / sum(sizes) + 4 * _NOISE
        for fact in self.problem.conditions:
            g, signs = fact.condition.term, fact.condition.signs
            if signs != VANISHING and not (fact.only_if or fact.over or g.op == "converges"):
                margin = np.where(np.isin(np.sign(doubles(g, at)), list(signs)), margin, np.inf)
        return np.where(np.isfinite(margin), margin, np.inf) + np.zeros(len(x))

    def _draw(self, i: int, span: Span, count: int) -> Array:
        rng, low, high = self.rng, self.lows[i], self.highs[i]
        decades = rng.normal(size=count) * rng.choice([0.7, 2, 6], count)
        step = 10**decades * min(1.0, high - low)
        start = rng.choice(self.anchors[i], count)
        x: Array = start + step * rng.choice([-1, 1], count)
        x = np.where((x < low) | (x > high), 2 * start - x, x)
        if np.isfinite(high - low):
            evenly = (rng.random(count) < 0.5) | (x < low) | (x > high)
            x = np.where(evenly, low + (high - low) * rng.random(count), x)
        return x

    def scatter(self, count: int) -> Array:
        x = np.stack([self._draw(i, s, count) for i, s in enumerate(self.problem.spans)], axis=1)
        surfaces = self.landmarks.surfaces
        for k, (name, r) in enumerate(surfaces):
            rows = x[k :: 2 * len(surfaces)]
            wobble = 1 + self.rng.normal(size=len(rows)) * 10 ** self.rng.uniform(-5, 0, len(rows))
            rows[:, self.problem.names.index(name)] = doubles(r, self.named(rows)) * wobble
        return self.placed(x)

    def improve(self, x: Array) -> tuple[Array, Array]:
        """The best of each point and some random neighbours, at all scales."""
        shape = (len(x), _PROPOSALS, x.shape[1])
        room = np.minimum(x - self.lows, self.highs - x) + 1e-9 * np.abs(x)
        reach = np.minimum(np.abs(x) + 1e-300, np.inf if self.rng.random() < 0.5 else room)
        scale = 10 ** -self.rng.exponential(2, (*shape[:2], 1))
        steps = self.rng.normal(size=shape) * (self.rng.random(shape) < 0.75) * scale
        moves = steps * reach[:, None]
        # Some follow a valley along which a product, ratio, sum or difference stays fixed.
        pattern = self.rng.integers(-1, 2, shape) * 4 * np.sqrt(scale)
        moves[:, 2::4] = (x[:, None] * np.expm1(pattern))[:, 2::4]
        moves[:, 3::8] = (pattern * reach.min(axis=1)[:, None, None])[:, 3::8]
        moves[:, 0] = 0
        tried = (x[:, None] + moves).reshape(-1, shape[2])
        for k, (name, r) in enumerate(self.borders):  # some slide along a border of the domain
            rows = tried[2 * k + 1 :: _PROPOSALS // 4]
            nudge = 1 + 1e-14 * self.rng.normal(size=len(rows))
            rows[:, self.problem.names.index(name)] = doubles(r, self.named(rows)) * nudge
        tried = self.placed(tried)
        margins = self.margins(tried).reshape(shape[:2])
        best = np.arange(len(x)), margins.argmin(axis=1)
        return tried.reshape(shape)[best], margins[best]


def _exact(landmarks: Landmarks, row: Array) -> Point:
    values = (number(as_fmpq(Fraction(repr(float(x))))) for x in row)
    return landmarks.completed(dict(zip(landmarks.problem.names, values, strict=True)))


def _lowest(landscape: _Landscape, effort: int) -> Array:
    x = landscape.scatter(1000 * (1 + effort))
    margins = landscape.margins(x)
    order = margins.argsort()[: np.isfinite(margins).sum()]
    if len(order) and margins[order[0]] >= 0:
        # Starts of all ranks, because the lowest margins lie where the two sides only touch.
        x = x[order[(np.linspace(0, 0.9, _STARTS) ** 2 * len(order)).astype(int)]]
        for _ in range(_GENERATIONS * (1 + effort * (x.shape[1] > 1))):
            x, margins = landscape.improve(x)
        order = margins.argsort()
    return x[order[:8]]


def candidates(landmarks: Landmarks, effort: int) -> Iterator[Point]:
    """The points with the lowest margins, for each fact in turn."""
    rng = np.random.default_rng(effort)
    for fact in reversed(landmarks.problem.facts) if landmarks.problem.spans else []:
        f = fact.condition.term
        one_sided = fact.condition.signs in (POSITIVE, NONNEGATIVE)
        if fact.over or (fact.node and (not one_sided or f.op in ("var", "converges"))):
            continue
        for g in [f] if one_sided else [f, -f]:
            with np.errstate(all="ignore"):
                rows = _lowest(_Landscape(landmarks, g, rng), effort)
            yield from (_exact(landmarks, row) for row in rows if np.isfinite(row).all())
