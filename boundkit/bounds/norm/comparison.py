"""Every bound's answer to one question, side by side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from flint import arb
from mpmath import mp

from ...io.documents.blocks import Block, Tabular
from ...io.documents.results import Displayed
from ...numerics.caching import cached_property
from ...numerics.inputs import MAX_LENGTH, decimal_text
from ...numerics.matrices.spectra import Spectrum
from ...value import Value
from . import floor
from .bound import NormBound
from .forms import GLP23_FORM
from .known import Known
from .lower.frame import Frame
from .lower.laws import WorstGaussian, WorstLaw
from .lower.search import LowerBounds, Witness, among_families
from .spectra import Question, Spectra


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """The `unknown` ("radius", "delta" or "n") by each method, the best first.

    A method that needs more than 1e100 samples is left out of `bounds`.
    """

    unknown: str
    given: Mapping[str, int | Fraction]
    bounds: Mapping[str, Value | int]
    methods: Mapping[str, NormBound]
    trace: Value
    op_norm: Value
    effective_dimension: Value
    known: Known
    question: Question

    @property
    def spectra(self) -> Spectra:
        """What the bounds used of Σ and C."""
        return self.question.spectra

    @cached_property
    def _own_gaussian(self) -> Spectrum | None:
        if self.known.law is None:
            return None
        from .lower.own_law import gaussian_spectrum  # the laws are slow to import

        return gaussian_spectrum(self.known.law, self.spectra.metric)

    @cached_property
    def gaussian(self) -> Value | int | None:
        """The exact answer for Gaussian vectors with covariance Σ."""
        question = self.question
        if self._own_gaussian is not None:
            question = replace(question, spectra=replace(self.spectra, given=self._own_gaussian))
        elif self.known.law is not None and self.spectra.form is GLP23_FORM:
            return None  # this Σ may be far above the law's covariance
        return floor.answer(question, self.unknown, Fraction(self.given.get("radius", 0)))

    @property
    def form(self) -> str:
        """The name of the hypothesis."""
        return self.known.form.name

    @property
    def hypothesis(self) -> str:
        """The hypothesis in words."""
        return self.known.form.words

    @property
    def dimension(self) -> int:
        """The dimension of the vector."""
        return self.known.dim

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done about the matrices."""
        return self.spectra.notes

    @property
    def method(self) -> str:
        """The name of the best bound."""
        return next(iter(self.bounds))

    @property
    def answer(self) -> Value | int:
        """The best bound."""
        return self.bounds[self.method]

    @property
    def solution(self) -> dict[str, Any]:
        """n, delta and radius: the two that were given, and the answer."""
        return {self.unknown: self.answer, **self.given}

    def text(self, name: str, digits: int | None = None) -> str:
        """One entry of `solution` as a decimal; a given number is exact, and may be a fraction."""
        x = self.solution[name]
        if not isinstance(x, Fraction):
            return x.text(digits) if isinstance(x, Value) else str(x)
        short = decimal_text(x, MAX_LENGTH)
        if Fraction(short) == x:
            return short
        simple = max(x.numerator, x.denominator) < 10**20
        return str(x) if simple else Value.from_fraction(x, side="upper").text()

    @property
    def gaussian_floor(self) -> Value | int | None:
        """What no bound can beat. A Gaussian is not bounded, and need not be the known law."""
        return self.gaussian if self.known.admits_gaussian else None

    def _least(self, attained: Callable[[int, Fraction], Witness]) -> Witness:
        question, answer = self.question, self.answer
        bounds = LowerBounds(attained, WorstLaw(self.dimension), question.digits)
        if self.unknown == "radius":
            return bounds.radius(int(self.given["n"]), question.delta)
        rho = Fraction(self.given["radius"])
        if isinstance(answer, Value):
            return bounds.tail(int(self.given["n"]), rho, answer)
        return bounds.sample_size(question.delta, rho, answer)

    @cached_property
    def _witness(self) -> Witness:
        if (law := self.known.law) is not None:
            from .lower.own_law import of_product

            if self._own_gaussian is not None:
                return Witness(self.gaussian, law)
            attained = of_product(law, self.spectra.metric)
            return Witness(self._least(attained).bound if attained else None, law)
        if self.known.views:  # a law that meets the stated hypothesis may break the others
            return Witness(None, None)
        if not self.spectra.given.top:
            return self._least(lambda n, delta: Witness(arb(0), WorstLaw(self.dimension)))
        frame = Frame.of(self.known, self.spectra)
        found = self._least(partial(among_families, frame))
        if self.gaussian_floor is not None and self.gaussian_floor >= found.bound:
            return Witness(self.gaussian_floor, WorstGaussian(self.dimension, frame))
        return found

    @property
    def lower_bound(self) -> Value | int | None:
        """A certified answer that no valid bound can go below, because `worst_law` would break it.

        For a sample size, it says that one sample fewer is too few. It is None only for some
        vectors that derive from `from_law`.
        """
        bound: Value | int | None = self._witness.bound
        return bound

    def lower_radius(self, n: int, delta: Fraction) -> float:
        """The lower bound on the radius at another n and δ, for a figure; nan if there is none."""
        there = replace(self, unknown="radius", given={"n": n, "delta": delta})
        found = replace(there, question=replace(self.question, n=n, delta=delta)).lower_bound
        return float("nan" if found is None else found)

    @property
    def worst_law(self) -> Any:
        """The law that attains `lower_bound`. It meets the hypothesis, and can be sampled."""
        return self._witness.law if self.known.law is None else self.known.law

    @property
    def worst_law_data(self) -> dict[str, Any] | None:
        """`worst_law` as plain data for JSON."""
        if (law := self.known.law) is None:
            return self.worst_law and dict(self.worst_law.as_dict())
        return {"kind": "given", "description": law.label, "dimension": law.dim}

    @property
    def header(self) -> tuple[str, ...]:
        """The names of the columns of `rows`."""
        return ("method", self.unknown, "ratio", "source")

    def rows(self) -> list[tuple[str, ...]]:
        """The table as text. Each ratio is to the best bound."""
        entries = [(name, x, self.methods[name].description) for name, x in self.bounds.items()]
        if self.lower_bound is not None:
            law = self.worst_law if self.known.law is None else "the law itself"
            entries.append(("lower_bound", self.lower_bound, f"attained by {law}"))
        if self.gaussian_floor is not None:
            entries.append(("gaussian_floor", self.gaussian_floor, "no valid bound is lower"))
        elif self.gaussian is not None:
            entries.append(("gaussian", self.gaussian, "normal approximation, not a bound"))
        return [(name, str(x), self._ratio(x), source) for name, x, source in entries]

    def _ratio(self, x: Value | int) -> str:
        top, bottom = (mp.convert(getattr(y, "point", y)) for y in (x, self.answer))
        ratio = top / bottom if bottom else mp.inf
        if not 1e-99 < ratio < 1e99:
            return ""
        if 0.1 <= ratio < 1e5:
            return f"{float(ratio):.{2 if ratio < 100 else 0}f}"
        return decimal_text(Fraction(float(ratio)), 2)

    def document(self) -> list[Block]:
        return [Tabular(self.rows(), self.header), f"Assumes {self.hypothesis}.", *self.notes]

    def _brief(self) -> list[Block]:
        return [Tabular(self.rows(), self.header), *self.notes]
