"""What is known about a vector, as a frozen value. It holds no bound and no search."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4

from flint import fmpq

from ...errors import UnmetHypothesisError
from ...io.documents.latex import escape_latex
from ...laws.cumulants.cumulant import Coordinate, root_above
from ...numerics.balls import as_fmpq, as_fraction, ball
from ...numerics.inputs import Number, decimal_text, nonnegative
from ...numerics.matrices import algebra
from ...numerics.matrices.labels import reordering
from ...numerics.matrices.metric import in_metric, on_support
from ...numerics.matrices.reading import Matrix, aligned, common_dimension, read_matrix
from ...numerics.matrices.spectra import Spectrum
from ...precision import in_turn
from ...value import Value
from .forms import BOUNDED_FORM, Form
from .spectra import Spectra

if TYPE_CHECKING:
    from ...laws.multivariate.base import MultivariateLaw

TRACE_ROUNDING = 1 + 1e-5  # a trace that is this near to that of Σ is forgotten


@dataclass(frozen=True, eq=False)
class Known:
    """Σ and C, and the `form` of the condition on them. Under the bounded form, C is `bound`·I."""

    form: Form
    sigma: Matrix
    c: Matrix
    bound: Fraction | None = None
    trace: Fraction | None = None  # of the true covariance, if that of Σ is larger
    law: MultivariateLaw | None = None  # if it is known; on the line, a product of one law
    views: tuple[Known, ...] = ()  # other hypotheses that hold as well
    # With a law, perhaps Kⱼ for which log E exp⟨x - μ, v⟩ ≤ Σ Kⱼ(vⱼ). If `rotated`, they are those
    # of another vector, whose norm is no smaller.
    coordinates: tuple[Coordinate, ...] = ()
    rotated: bool = False
    # The vectors that this one derives from. Two that share none are taken to be independent.
    sources: frozenset[UUID] = field(default_factory=lambda: frozenset([uuid4()]))

    @classmethod
    def read(cls, form: Form, sigma: Any, c: Any, dim: Number | None) -> Known:
        """From the matrices as a user gives them."""
        both = (
            read_matrix(sigma, "sigma", semidefinite=True),
            read_matrix(c, "c", semidefinite=False),
        )
        size = common_dimension(list(both), dim)
        return cls(form, both[0].sized(size), both[1].sized(size))

    @classmethod
    def read_bounded(
        cls, covariance: Any, bound: Number, trace: Number | None, dim: Number | None
    ) -> Known:
        """From a bound on the covariance, one on the norm, and perhaps one on the trace."""
        b = nonnegative(bound, "bound")
        sigma = cls.read(BOUNDED_FORM, covariance, b, dim).sigma
        known = cls.bounded(sigma, b, None if trace is None else nonnegative(trace, "trace"))
        if trace is None and known.trace is not None:
            _require_a_bound_on_the_norm(sigma.spectrum.on_range, b)
        return known

    @classmethod
    def bounded(cls, sigma: Matrix, bound: Fraction, trace: Fraction | None = None) -> Known:
        """The bounded form. The trace, or else B², is kept if it says more than Σ does."""
        c = algebra.diagonal([bound], sigma.spectrum.size, root=True)
        most, spectrum = (
            bound**2 if trace is None else min(trace, bound**2),
            sigma.spectrum.on_range,
        )
        idle = spectrum.top * as_fmpq(spectrum.rough_moment(1) / TRACE_ROUNDING) <= as_fmpq(most)
        return cls(BOUNDED_FORM, sigma, c, bound, None if idle else most)

    @property
    def dim(self) -> int:
        """The dimension of the vector."""
        return self.sigma.spectrum.size

    @property
    def admits_gaussian(self) -> bool:
        """Whether N(μ, Σ) surely meets all that is known."""
        return self.bound is None and self.law is None and not self.views

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done about the rounding of Σ, and about a trace that is below that of Σ."""
        if self.trace is None:
            return self.sigma.notes
        capped = (
            f"the true covariance has trace at most {decimal_text(self.trace, 6)}, so only the "
            "largest eigenvalues of Σ count, up to that sum. B bounds the norm of the whole "
            "vector, and not each coordinate."
        )
        return (*self.sigma.notes, capped)

    def spectra(self, metric: Any = None) -> Spectra:
        """All that the bounds use, for the Euclidean norm or for sqrt(xᵀMx)."""
        sigma, gram, stretch, notes = self.sigma.spectrum, self.c.spectrum, fmpq(1), self.notes
        m = None
        if metric is not None:
            m = read_matrix(metric, "metric", semidefinite=True)
            m = m.sized(common_dimension([self.sigma, m], self.dim if self.sigma.scalar else None))
            ours, scale, weights = aligned(self.sigma, self.c, m)
            weights = on_support(weights, ours)
            sigma = in_metric(ours, weights, root=False)
            gram = in_metric(scale, weights, root=True)
            stretch, notes = weights.spectrum.top, notes + m.notes
        if self.trace is not None:
            sigma = sigma.capped(as_fmpq(self.trace) * stretch)
        groups = None
        if self.coordinates:
            groups = [group for group in Counter(self._coordinates_in(m)).items() if group[0].terms]
            groups.sort(key=lambda group: -max(group[0].variance, group[0].scale ** 2))
        return Spectra(sigma, gram, self.form, notes, m, groups)

    def _coordinates_in(self, metric: Matrix | None) -> Iterable[Coordinate]:
        """Those of a vector whose Euclidean norm is at least this one's norm in the metric."""
        if metric is None:
            return self.coordinates
        if self.rotated or not metric.is_diagonal:
            weights = [metric.spectrum.top] * len(self.coordinates)
        else:
            order = reordering(metric.names, self.sigma.names, "metric", "the vector")
            weights = (metric.reordered(order) if order else metric).diagonal()
        stretched = cache(lambda each, weight: each.scaled(root_above(as_fraction(weight))))
        return map(stretched, self.coordinates, weights)

    def times(self, factor: Fraction) -> Known:
        """What is known of a multiple."""
        from ...laws.multivariate.combination import multiple

        return replace(
            self,
            sigma=algebra.scaled(self.sigma, factor, root=False),
            c=algebra.scaled(self.c, factor, root=True),
            bound=self.bound and self.bound * abs(factor),
            trace=self.trace and self.trace * factor**2,
            law=self.law and multiple(self.law, factor),
            views=tuple(view.times(factor) for view in self.views),
            coordinates=tuple(map(cache(lambda each: each.scaled(factor)), self.coordinates)),
        )

    def stated(self, view: Known | None = None) -> Known:
        """The hypothesis to report, for an answer that came from `view`, or from the law itself."""
        if self.law is None:
            return replace(view, views=self.views) if view else self
        words = f"each vector follows {self.law.label}"
        latex = f"$x_i$ follows {escape_latex(self.law.label)}"
        if view is not None:
            latex += f". For matrices that boundkit derives from that law,\n{view.form.latex}"
        form = replace((view or self).form, name="law", words=words, latex=latex)
        return replace(view or self, form=form, law=self.law)


@in_turn
def _require_a_bound_on_the_norm(sigma: Spectrum, bound: Fraction) -> None:
    """Tr Σ exceeds B². That is natural only if Σ is σ²I, a bound on the variances, with σ < B."""
    uniform = sigma.shape.min() > 1 - 1e-9
    if sigma.size > 1 and not (uniform and sigma.top < as_fmpq(bound**2)):
        square = (ball(bound**2) * sigma.size).max(sigma.moment(1))
        whole = Value.from_ball(square.sqrt(), side="upper", digits=6)
        least = Value.from_ball(sigma.moment(1).sqrt(), digits=6)
        raise UnmetHypothesisError(
            f"the bound is below the root of the trace of Σ, {least}. If it is for one coordinate, "
            f"give one for the norm, such as {whole}; if Σ is only an upper bound, say so with "
            f"trace (--trace), such as {Value.from_fraction(bound**2, side='upper', digits=6)}"
        )
