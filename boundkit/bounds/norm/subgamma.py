"""`Subgamma`: how far the mean of n independent subgamma vectors can stray."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NoReturn, Self, TypedDict, Unpack

import numpy as np

from ...errors import InputError, UnmetHypothesisError, quoted
from ...numerics.inputs import (
    MAX_COUNT,
    Number,
    count,
    digit_count,
    exact,
    nonnegative,
    positive,
    probability,
)
from ...value import DEFAULT_DIGITS, Value
from ..method import applicable, ranked
from . import solving, statement
from .broadcasting import Numbers, broadcast
from .comparison import Comparison
from .curves import Curves, curves
from .forms import BERNSTEIN_FORM, GLP23_FORM
from .known import Known
from .methods import methods
from .solving import Offer, Size
from .spectra import Question


class How(TypedDict, total=False):
    """The keywords that every question takes."""

    method: str | None
    metric: Any
    anytime: bool
    martingale: bool


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Subgamma:
    """A random vector with log E exp⟨x - μ, v⟩ ≤ vᵀΣv / (2(1 - ‖Cv‖)) whenever ‖Cv‖ < 1.

    That is the textbook (Bernstein) meaning of "subgamma". GLP23's condition is stronger, so these
    radii hold under both meanings, and `from_glp23` gives smaller ones under that alone. If you
    know the covariance and a bound on the norm, use `from_bounded`.

    `sigma` and `c` are each a square matrix, a multiple of the identity, or a list. A list is a
    diagonal matrix or a spectrum, and never the diagonal of a full matrix, which bounds too little.
    Two scalars need `dim`. Every question takes four more keywords: `method` picks one bound in
    place of the best, `metric` measures the error by sqrt(xᵀMx), `anytime` asks for a radius that
    holds at every n at once, and `martingale` assumes the condition given the past in place of
    independence.

    >>> x = Subgamma(sigma=1, c=1, dim=20)
    >>> x.radius(n=1000, delta=1e-6, digits=5)
    0.30051
    >>> Subgamma.from_glp23(sigma=1, c=1, dim=20).sample_size(radius=0.27, delta=1e-6)
    998
    """

    known: Known

    __array_ufunc__ = None  # so that NumPy leaves `A @ x` and `a * x` to this class
    __pandas_priority__ = 5000

    def __init__(self, *, sigma: Any, c: Any, dim: Number | None = None) -> None:
        object.__setattr__(self, "known", Known.read(BERNSTEIN_FORM, sigma, c, dim))

    @classmethod
    def _of(cls, known: Known) -> Self:
        x = object.__new__(cls)
        object.__setattr__(x, "known", known)
        return x

    @classmethod
    def from_bernstein(cls, *, sigma: Any, c: Any, dim: Number | None = None) -> Self:
        """The same as the bare constructor, with the meaning spelled out."""
        return cls(sigma=sigma, c=c, dim=dim)

    @classmethod
    def from_glp23(cls, *, sigma: Any, c: Any, dim: Number | None = None) -> Self:
        """A vector with log E exp⟨x - μ, v⟩ ≤ vᵀΣv/2 whenever ‖Cv‖ ≤ 1, as in GLP23.

        Here Σ must in general be larger than the covariance.
        """
        return cls._of(Known.read(GLP23_FORM, sigma, c, dim))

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
        return cls._of(Known.read_bounded(covariance, bound, trace, dim))

    @classmethod
    def from_law(cls, law: Any, *, dim: Number | None = None) -> Self:
        """A vector with a known law, whose own cumulant function then gives the radius.

        The law is a `Product`, a `GaussianMixture` or a multinomial law; or it is a law on the
        line, of which the vector has `dim` independent copies. Text and SciPy's laws serve too.

        >>> Subgamma.from_law("laplace()", dim=20).radius(n=1000, delta=1e-6, digits=3)
        0.385
        """
        from ...laws.multivariate.convert import vector_law
        from .of_law import known_of

        return cls._of(known_of(vector_law(law, dim)))

    def __add__(self, other: Any) -> Self:
        """The sum of two independent vectors, under the weaker of their hypotheses."""
        from .composing import added

        if isinstance(other, Subgamma):
            return self._of(added(self.known, other.known))
        if isinstance(other, int) and other == 0:  # where `sum` starts
            return self
        raise InputError(
            f"only another Subgamma can be added, not {quoted(other)}; a constant moves the mean, "
            "and changes no radius"
        )

    __radd__ = __add__

    def __sub__(self, other: Any) -> Self:
        return self + (-other if isinstance(other, Subgamma) else other)

    def __mul__(self, factor: Number) -> Self:
        return self._of(self.known.times(exact(factor, "a factor")))

    __rmul__ = __mul__

    def __neg__(self) -> Self:
        return self * -1

    def __truediv__(self, divisor: Number) -> Self:
        if not (number := exact(divisor, "a divisor")):
            raise InputError("a vector cannot be divided by 0")
        return self * (1 / number)

    def mapped(self, matrix: Any) -> Self:
        """`matrix @ x`. A data frame's columns are matched to the vector's labels."""
        from .composing import image

        return self._of(image(matrix, self.known))

    __rmatmul__ = mapped

    def __matmul__(self, matrix: Any) -> Self:
        return self.mapped(matrix.T if hasattr(matrix, "T") else np.transpose(matrix))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        # The `@` of pandas converts its right side, and never hands the product over.
        raise InputError("a Subgamma is not an array; in place of `frame @ x`, use x.mapped(frame)")

    def assuming_glp23(self) -> Self:
        """The same Σ and C, under GLP23's condition."""
        known = self.known
        return self._of(Known(GLP23_FORM, known.sigma, known.c, sources=known.sources))

    @property
    def dim(self) -> int:
        """The dimension of the vector."""
        return self.known.dim

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done about the rounding of Σ, and about a trace that is below that of Σ."""
        return self.known.notes

    def __repr__(self) -> str:
        return f"<Subgamma in {self.dim} dimensions: {self.known.stated().form.words}>"

    def _offers(self, how: How, digits: int = DEFAULT_DIGITS) -> list[Offer]:
        """Each method that applies, under each hypothesis that holds."""
        if unknown := how.keys() - How.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        anytime, martingale = bool(how.get("anytime")), bool(how.get("martingale"))
        name, digits = how.get("method"), digit_count(digits)
        listed = methods(every=anytime or name is not None or self.known.law is not None)
        views = [(view, view) for view in (self.known, *self.known.views)]
        if anytime or martingale:  # then a cap on the trace rules methods out, so try without too
            views += [(replace(x), replace(x, trace=None)) for x, _ in views if x.trace is not None]
        offers, refusal = [], UnmetHypothesisError("no method applies to this question")
        for view, used in views:
            spectra = used.spectra(how.get("metric"))
            question = Question(spectra, digits=digits, anytime=anytime, martingale=martingale)
            try:
                found = applicable(listed, question, name)
            except UnmetHypothesisError as unmet:
                found, refusal = [], unmet
            offers += [Offer(name=x.name, bound=x, known=view, question=question) for x in found]
        if not offers:
            raise refusal
        if anytime and len(views) > 1:
            # The least of two such radii would not hold at level δ, so choose without n and δ.
            usual = [offer.at(digits=DEFAULT_DIGITS) for offer in offers]
            chosen = solving.least(usual, Size(1000, Fraction(1, 1000))).offer.known
            offers = [x for x in offers if x.known is chosen or x.sure_square is not None]
        # The likeliest winners come first, which spares the others a search for their inverse.
        return sorted(offers, key=lambda offer: listed.index(offer.bound))

    def radius(
        self,
        *,
        n: Numbers = 1,
        delta: Numbers,
        digits: int = DEFAULT_DIGITS,
        **how: Unpack[How],
    ) -> Value | Any:
        """A radius that the mean of n copies exceeds with probability at most delta.

        It is a `Value`. Arrays broadcast, and give an array of doubles that are rounded up.
        """
        one = solving.radii(self._offers(how, digits))
        return broadcast(one, float, n=(n, count), delta=(delta, probability))

    def rough_radius(self, *, n: Number = 1, delta: Number, **how: Unpack[How]) -> float:
        """`radius` to about 13 digits, without its certificate: for plots and outer searches."""
        size = {"n": count(n), "delta": probability(delta)}
        return min(float(offer.search(**size).radius) for offer in self._offers(how))

    def tail(
        self,
        *,
        n: Numbers = 1,
        radius: Numbers,
        digits: int = DEFAULT_DIGITS,
        **how: Unpack[How],
    ) -> Value | Any:
        """A bound on the probability that the mean of n copies strays farther than `radius`.

        It inverts `radius`, but for "glp23", which gives the sharper tail that Theorem 5.1 states.
        """
        one = partial(solving.tail, self._offers(how, digits))
        return broadcast(one, float, n=(n, count), radius=(radius, nonnegative))

    def sample_size(self, *, radius: Numbers, delta: Numbers, **how: Unpack[How]) -> int | Any:
        """The least n at which the proven radius is at most `radius`: an int, or an array."""
        offers = self._offers(how)

        def one(radius: Fraction, delta: Fraction) -> int:
            if (n := solving.sample_size(offers, radius, delta)) is None:
                raise _out_of_reach()
            return n

        return broadcast(one, int, radius=(radius, positive), delta=(delta, probability))

    def compare(
        self,
        *,
        n: Number | None = None,
        delta: Number | None = None,
        radius: Number | None = None,
        digits: int = DEFAULT_DIGITS,
        **how: Unpack[How],
    ) -> Comparison:
        """Solve for the one of n, delta and radius that is missing, by every bound that applies.

        With only delta or only radius given, n is 1.
        """
        given = read_question(n, delta, radius)
        [unknown] = {"n", "delta", "radius"} - given.keys()
        offers, rows = self._offers(how, digits), list[tuple[Any, Offer]]()
        if unknown == "radius":
            rows += ranked(offers, Size(**given)).values()
        else:
            solve: Any = solving.tail if unknown == "delta" else solving.sample_size
            rows += [(x, each) for each in offers if (x := solve([each], **given)) is not None]
        if not rows:
            raise _out_of_reach()
        rows.sort(key=lambda row: row[0])
        bounds, used = dict[str, Any](), {offer.name: offer.bound for _, offer in rows}
        for answer, offer in rows:
            bounds.setdefault(offer.name, answer)
        best = rows[0][1].at(**{name: x for name, x in given.items() if name != "radius"})
        known = self.known.stated(None if best.bound.own_law else best.known)
        trace, top, ratio = best.question.spectra.summary(best.question.digits)
        return Comparison(unknown, given, bounds, used, trace, top, ratio, known, best.question)

    def latex(
        self,
        *,
        n: Number | None = None,
        delta: Number | None = None,
        radius: Number | None = None,
        digits: int = 4,
        **how: Unpack[How],
    ) -> str:
        """The answer of `compare` as a paragraph for a paper, with the theorem that gives it."""
        table = self.compare(n=n, delta=delta, radius=radius, digits=digits, **how)
        return statement.paragraph(table, digits)

    def curves(
        self,
        *,
        n: Number = 1,
        delta: Number,
        against: str = "n",
        **how: Unpack[How],
    ) -> Curves:
        """Each bound's radius as n or delta varies. `plots.norm.radius_figure` draws them."""
        return curves(self.known, self._offers(how), count(n), probability(delta), against)


def read_question(n: Number | None, delta: Number | None, radius: Number | None) -> dict[str, Any]:
    """The two given numbers, by name."""
    if delta is not None and radius is not None:
        if n is not None:
            raise InputError("give only two of n, delta and radius; the third is computed")
        return {"radius": positive(radius, "radius"), "delta": probability(delta)}
    size = count(1 if n is None else n)
    if delta is not None:
        return {"n": size, "delta": probability(delta)}
    if radius is not None:
        return {"n": size, "radius": nonnegative(radius, "radius")}
    raise InputError("give two of n, delta and radius; the third is computed")


def _out_of_reach() -> InputError:
    return UnmetHypothesisError(f"no n up to {MAX_COUNT:.0e} is proven to reach this radius")
