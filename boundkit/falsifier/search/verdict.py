"""The answer of a search: a counterexample with the lines that reproduce it, or what survived."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...laws.base import Law
from ...laws.multivariate.gaussian_mixture import GaussianMixture
from ...laws.multivariate.product import Product
from ...strategies.vectors import SubgammaVector
from ...verdicts import Status
from ..tail.inquiry import Question
from ..tail.verdict import Readable, TailVerdict
from .claim import ErrorOf


@dataclass(frozen=True, repr=False)
class Example:
    """One case of a search, and a check of it on fresh randomness.

    `ratio` is about the error's 1 - delta quantile over the radius. `code` repeats the check.
    """

    law: Any
    n: int
    delta: float
    radius: float
    ratio: float
    verdict: TailVerdict
    code: str
    question: Question = field(compare=False)

    @classmethod
    def of(cls, question: Question, ratio: float, verdict: TailVerdict, trials: float) -> Example:
        law, delta = question.experiment.source.law, float(question.delta)
        code = "\n".join(_code(question, verdict, int(trials)))
        return cls(law, verdict.n, delta, question.radius, ratio, verdict, code, question)

    def __repr__(self) -> str:
        return self.code


def _law_code(law: Any) -> str:
    if isinstance(law, SubgammaVector):
        return f"{_law_code(law.law)}  # sigma = {list(law.sigma)}, c = {list(law.c)}"
    if isinstance(law, Product):
        return f"bk.Product({[str(marginal) for marginal in law.marginals()]})"
    if isinstance(law, GaussianMixture):
        arrays = (law.weights, law.means, law.covariances)
        return f"bk.GaussianMixture({', '.join(str(array.tolist()) for array in arrays)})"
    return f"bk.law({str(law)!r})" if isinstance(law, Law) else repr(law)


def _estimator_code(estimator: Any) -> tuple[str, list[str]]:
    """The estimator's name, and the line that brings it into scope."""
    if not inspect.isfunction(estimator) or not (name := estimator.__qualname__).isidentifier():
        return "estimator", ["# estimator is the function that was searched"]
    module = estimator.__module__
    if module not in sys.modules:  # a file that was run, and not imported
        module = Path(estimator.__code__.co_filename).stem
    return name, [f"from {module} import {name}"] if module != "__main__" else []


def _code(question: Question, verdict: TailVerdict, trials: int) -> list[str]:
    error, delta, median = question.experiment.error, float(question.delta), question.median
    assert isinstance(error, ErrorOf)
    name, imports = _estimator_code(error.estimator)
    passed = (f", delta={delta}" * ("delta" in error.takes)) + (
        ", model=p" * ("model" in error.takes)
    )
    declared = ", symmetric=True" * question.symmetric
    if median:
        declared = f", groups={median.groups}, centre={median.centre}"
    return [
        "import boundkit as bk",
        *imports,
        f"p = {_law_code(question.experiment.source.law)}",
        f"error = bk.testing.error_of({name}, truth={error.truth.tolist()}{passed})",
        f"bk.check_tail(error, p, n={verdict.n}, radius={question.radius}, delta={delta},",
        f"              level={verdict.level}, trials={trials}, rng={verdict.seed}{declared})",
    ]


@dataclass(frozen=True)
class Coverage:
    """What a search looked at. `optimised` counts the cases that the optimiser proposed."""

    cases: int
    optimised: int
    skipped: int
    methods: Mapping[str, int]
    n: tuple[int, int] | None
    delta: tuple[float, float] | None

    def __str__(self) -> str:
        if not self.n or not self.delta:
            return "no case"
        spans = (
            f"{name} = {low:g}" if low == high else f"{name} from {low:g} to {high:g}"
            for name, (low, high) in (("n", self.n), ("delta", self.delta))
        )
        skipped = f"; {self.skipped} more lay outside the hypotheses" if self.skipped else ""
        plural = "s" * (self.cases != 1)
        return f"{self.cases} case{plural}, with {' and '.join(spans)}{skipped}"


@dataclass(frozen=True, repr=False)
class SearchVerdict(Readable):
    """ "rejected" with a `counterexample`, or "survived" with the `closest` call.

    A true claim is rejected with chance at most `level`, over the whole search. The status is
    "undecided" if the search did not finish, or had no power in some case, or left a likely
    failure unconfirmed. `reason` then says which, and what would settle it.
    """

    counterexample: Example | None
    closest: Example | None
    coverage: Coverage
    level: float
    seed: int
    reason: str = ""
    seconds: float = field(default=0.0, compare=False)

    def lines(self) -> list[str]:
        if self.counterexample:
            code = self.counterexample.code.splitlines()
            found = f"Found among {self.coverage.cases} case{'s' * (self.coverage.cases != 1)}."
            return [
                *self.counterexample.verdict.lines(),
                f"{found} To reproduce it:",
                *_indented(code),
            ]
        seen = f"no counterexample in {self.coverage}" if self.coverage.cases else "no case seen"
        lines = [f"{self.status}: {seen}"]
        if methods := self.coverage.methods:
            counts = ", ".join(f"{number} by {kind}" for kind, number in methods.items())
            lines.append(f"  screened {counts}; the optimiser proposed {self.coverage.optimised}")
        if self.closest:
            lines += [
                f"Closest call, where the error's 1 - delta quantile is about "
                f"{self.closest.ratio:.3g} of the radius:",
                *_indented(self.closest.verdict.lines()),
            ]
        proof = "A search that finds nothing is not a proof." * (self.status == Status.SURVIVED)
        return [*lines, self.reason or proof]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
