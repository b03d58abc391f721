"""`Subgamma`: how far the mean of n independent subgamma vectors can stray."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from fractions import Fraction
from typing import Any, Self

from flint import arb, fmpq

from ...arithmetic.balls import ball
from ...arithmetic.inputs import (
    MAX_COUNT,
    Number,
    count,
    decimal_text,
    digit_count,
    exact,
    nonnegative,
    positive,
    probability,
)
from ...arithmetic.matrices.metric import in_metric
from ...arithmetic.matrices.reading import aligned, common_dimension, read_matrix, to_fmpq
from ...arithmetic.spectra import Spectrum, rational
from ...errors import InputError, UnmetHypothesisError
from ...precision import workprec
from ...value import DEFAULT_DIGITS, Value
from . import floor, solving, statement
from .comparison import Comparison
from .curves import Curves, curves
from .forms import BERNSTEIN_FORM, BOUNDED_FORM, GLP23_FORM
from .methods import applicable, for_tail
from .vector import Vector

_TRACE_ROUNDING = 1 + 1e-5
_SOLVERS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "radius": (solving.radius, floor.radius),
    "delta": (solving.tail, floor.tail),
    "n": (solving.sample_size, floor.sample_size),
}


class Subgamma:
    """A random vector with log E exp⟨x - μ, v⟩ ≤ vᵀΣv / (2(1 - ‖Cv‖)) whenever ‖Cv‖ < 1.

    That is the textbook (Bernstein) meaning of "subgamma". GLP23's condition is stronger, so these
    radii hold under both meanings, and `from_glp23` gives smaller ones under that alone. If you
    know the covariance and a bound on the norm, use `from_bounded`.

    `sigma` and `c` are each a square matrix, a multiple of the identity, or a list. A list is a
    diagonal matrix or a spectrum, and never the diagonal of a full matrix, which bounds too little.
    Two scalars need `dim`. In every method, `method` picks one bound in place of the best, and
    `metric` measures the error by sqrt(xᵀMx).

    >>> x = Subgamma(sigma=1, c=1, dim=20)
    >>> x.radius(n=1000, delta=1e-6, digits=5)
    0.30051
    >>> Subgamma.from_glp23(sigma=1, c=1, dim=20).sample_size(radius=0.27, delta=1e-6)
    998
    """

    def __init__(self, *, sigma: Any, c: Any, dim: Number | None = None) -> None:
        self._form = BERNSTEIN_FORM
        self._bound: Fraction | None = None
        self._trace: Fraction | None = None  # set if it is below that of Σ
        both = (
            read_matrix(sigma, "sigma", semidefinite=True),
            read_matrix(c, "c", semidefinite=False),
        )
        self._dim = common_dimension(list(both), dim)
        self._sigma, self._c = (matrix.sized(self._dim) for matrix in both)

    @classmethod
    def from_bernstein(cls, *, sigma: Any, c: Any, dim: Number | None = None) -> Self:
        """The same as the bare constructor, with the meaning spelled out."""
        return cls(sigma=sigma, c=c, dim=dim)

    @classmethod
    def from_glp23(cls, *, sigma: Any, c: Any, dim: Number | None = None) -> Self:
        """A vector with log E exp⟨x - μ, v⟩ ≤ vᵀΣv/2 whenever ‖Cv‖ ≤ 1, as in GLP23.

        Here Σ must in general be larger than the covariance.
        """
        x = cls(sigma=sigma, c=c, dim=dim)
        x._form = GLP23_FORM
        return x

    @classmethod
    def from_bounded(
        cls,
        *,
        covariance: Any,
        bound: Number,
        trace: Number | None = None,
        dim: Number | None = None,
    ) -> Self:
        """A vector with at most this covariance, within `bound` of its mean in Euclidean norm.

        `trace` bounds the trace of the true covariance, which is at most `bound` squared anyway.
        """
        x = cls(sigma=covariance, c=nonnegative(bound, "bound"), dim=dim)
        x._form, x._bound = BOUNDED_FORM, exact(bound, "bound")
        most = x._bound**2 if trace is None else min(nonnegative(trace, "trace"), x._bound**2)
        sigma = x._sigma.spectrum
        if sigma.top * rational(sigma.rough_moment(1) / _TRACE_ROUNDING) > to_fmpq(most):
            if trace is None:
                _require_a_bound_on_the_norm(sigma, x._bound)
            x._trace = most
        return x

    def assuming_glp23(self) -> Self:
        """The same Σ and C, under GLP23's condition."""
        x = copy(self)
        x._form, x._bound, x._trace = GLP23_FORM, None, None
        return x

    @property
    def dim(self) -> int:
        """The dimension of the vector."""
        return self._dim

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done about the rounding of Σ, and about a trace that is below that of Σ."""
        if self._trace is None:
            return self._sigma.notes
        capped = (
            f"the true covariance has trace at most {decimal_text(self._trace, 6)}, so only the "
            "largest eigenvalues of Σ count, up to that sum. B bounds the norm of the whole "
            "vector, and not each coordinate."
        )
        return (*self._sigma.notes, capped)

    def __repr__(self) -> str:
        return f"<Subgamma in {self.dim} dimensions: {self._form.words}>"

    def _vector(self, metric: Any) -> tuple[Vector, tuple[str, ...]]:
        sigma, gram, stretch, notes = self._sigma.spectrum, self._c.spectrum, fmpq(1), self.notes
        if metric is not None:
            m = read_matrix(metric, "metric", semidefinite=True)
            m = m.sized(
                common_dimension([self._sigma, m], None if not self._sigma.scalar else self.dim)
            )
            ours, scale, m = aligned(self._sigma, self._c, m)
            sigma, gram = in_metric(ours, m, root=False), in_metric(scale, m, root=True)
            stretch, notes = m.spectrum.top, notes + m.notes
        if self._trace is not None:
            sigma = sigma.capped(to_fmpq(self._trace) * stretch)
        return Vector(sigma, gram, self._form), notes

    def radius(
        self,
        *,
        n: Number = 1,
        delta: Number,
        method: str | None = None,
        metric: Any = None,
        digits: int = DEFAULT_DIGITS,
    ) -> Value:
        """A radius that the mean of n copies exceeds with probability at most delta."""
        asked, (vector, _) = (
            (count(n), probability(delta), digit_count(digits)),
            self._vector(metric),
        )
        return solving.radius(vector, applicable(vector, method), *asked)

    def rough_radius(
        self, *, n: Number = 1, delta: Number, method: str | None = None, metric: Any = None
    ) -> float:
        """`radius` to about 13 digits, without its certificate: for plots and outer searches."""
        vector, _ = self._vector(metric)
        tuned = solving.choices(vector, applicable(vector, method), count(n), probability(delta))
        return min(float(choice.radius) for choice in tuned.values())

    def tail(
        self,
        *,
        n: Number = 1,
        radius: Number,
        method: str | None = None,
        metric: Any = None,
        digits: int = DEFAULT_DIGITS,
    ) -> Value:
        """A bound on the probability that the mean of n copies strays farther than `radius`.

        It inverts `radius`, but for "glp23", which gives the sharper tail that Theorem 5.1 states.
        """
        asked = count(n), nonnegative(radius, "radius"), digit_count(digits)
        vector, _ = self._vector(metric)
        return solving.tail(vector, applicable(vector, method), *asked)

    def sample_size(
        self, *, radius: Number, delta: Number, method: str | None = None, metric: Any = None
    ) -> int:
        """The least n at which the proven radius is at most `radius`."""
        asked, (vector, _) = (positive(radius, "radius"), probability(delta)), self._vector(metric)
        if (n := solving.sample_size(vector, applicable(vector, method), *asked)) is None:
            raise _out_of_reach()
        return n

    def compare(
        self,
        *,
        n: Number | None = None,
        delta: Number | None = None,
        radius: Number | None = None,
        method: str | None = None,
        metric: Any = None,
        digits: int = DEFAULT_DIGITS,
    ) -> Comparison:
        """Solve for the one of n, delta and radius that is missing, by every bound that applies.

        With only delta or only radius given, n is 1.
        """
        question = read_question(n, delta, radius)
        return self._compare(*self._vector(metric), question, method, digit_count(digits))

    def _compare(
        self,
        vector: Vector,
        notes: tuple[str, ...],
        given: dict[str, Any],
        method: str | None,
        digits: int,
    ) -> Comparison:
        [unknown] = _SOLVERS.keys() - given.keys()
        solve, solve_gaussian = _SOLVERS[unknown]
        values = [*given.values()] if unknown == "n" else [*given.values(), digits]
        found = {m: solve(vector, [m], *values) for m in applicable(vector, method)}
        ranked = sorted((m for m in found if found[m] is not None), key=found.__getitem__)
        if not ranked:
            raise _out_of_reach()
        gaussian = solve_gaussian(vector.given, *values)
        trace, op_norm, effective_dimension = vector.summary(digits)
        return Comparison(
            unknown=unknown,
            given=given,
            bounds={m: found[m] for m in ranked},
            gaussian=gaussian,
            form=self._form.name,
            hypothesis=self._form.words,
            dimension=self.dim,
            trace=trace,
            op_norm=op_norm,
            effective_dimension=effective_dimension,
            notes=notes,
        )

    def latex(
        self,
        *,
        n: Number | None = None,
        delta: Number | None = None,
        radius: Number | None = None,
        method: str | None = None,
        metric: Any = None,
        digits: int = 4,
    ) -> str:
        """The answer of `compare` as a paragraph for a paper, with the theorem that gives it."""
        vector, notes = self._vector(metric)
        table = self._compare(
            vector, notes, read_question(n, delta, radius), method, digit_count(digits)
        )
        full, has_metric = table.solution, metric is not None
        claim = statement.claim(vector, table, self._bound, self._trace, has_metric)
        if not 0 < full["delta"] < 1:
            return claim
        level = exact(full["delta"], "the tail in a LaTeX statement")
        name = for_tail(table.method) if table.unknown == "delta" else table.method
        choice = solving.choices(vector, [name], full["n"], level)[name]
        return f"{claim}\n{statement.derivation(vector, name, choice, full['n'], has_metric)}"

    def curves(
        self,
        *,
        n: Number = 1,
        delta: Number,
        against: str = "n",
        method: str | None = None,
        metric: Any = None,
    ) -> Curves:
        """Each bound's radius as n or delta varies. `plots.norm.radius_figure` draws them."""
        vector, _ = self._vector(metric)
        return curves(vector, applicable(vector, method), count(n), probability(delta), against)


def read_question(n: Number, delta: Number, radius: Number) -> dict[str, int | Fraction]:
    """The two given numbers, in the order in which the solvers take them."""
    if delta is None and radius is None:
        raise InputError("give two of n, delta and radius; the third is computed")
    if delta is None:
        return {"n": count(1 if n is None else n), "radius": nonnegative(radius, "radius")}
    if radius is None:
        return {"n": count(1 if n is None else n), "delta": probability(delta)}
    if n is not None:
        raise InputError("give only two of n, delta and radius; the third is computed")
    return {"radius": positive(radius, "radius"), "delta": probability(delta)}


def _require_a_bound_on_the_norm(sigma: Spectrum, bound: Fraction) -> None:
    """Tr Σ exceeds B². That is natural only if Σ is σ²I, a bound on the variances, with σ < B."""
    uniform = sigma.shape.min() > 1 - 1e-9
    if sigma.size > 1 and not (uniform and sigma.top < to_fmpq(bound**2)):
        with workprec(64):
            whole = Value.from_ball(ball(bound) * arb(sigma.size).sqrt(), side="upper", digits=6)
            least = Value.from_ball(sigma.moment(1).sqrt(), digits=6)
        raise UnmetHypothesisError(
            f"the bound is below the root of the trace of Σ, {least}. If it is for one coordinate, "
            f"give one for the norm, such as {whole}; if Σ is only an upper bound, say so with "
            f"trace (--trace), such as {Value.from_fraction(bound**2, side='upper', digits=6)}"
        )


def _out_of_reach() -> InputError:
    return UnmetHypothesisError(f"no n up to {MAX_COUNT:.0e} is proven to reach this radius")
