"""The answer of a search: a counterexample with the lines that reproduce it, or what survived."""

import inspect
import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from ...io.documents.blocks import Block, Verbatim
from ...io.documents.results import Displayed
from ...laws.base import Law
from ...laws.multivariate.gaussian_mixture import GaussianMixture
from ...laws.multivariate.product import Product
from ...strategies.vectors import SubgammaVector
from ...verdicts import Verdict
from ..tail.stages import TailClaim
from ..tail.verdict import TailVerdict
from .errors import ErrorOf

_NO_PROOF = "A search that finds nothing is not a proof."


@dataclass(frozen=True, repr=False)
class CheckedCase:
    """One case of a search, and a check of it on fresh randomness.

    `ratio` is about the error's 1 - delta quantile over the radius. `code` repeats the check.
    If the radius varies with the sample or the prefix, `radius` is the multiple of it tested.
    """

    law: object
    n: int
    delta: float
    radius: float
    ratio: float
    verdict: TailVerdict
    code: str
    claim: TailClaim = field(compare=False)

    def __repr__(self) -> str:
        return self.code


def _law_code(law: object) -> str:
    if isinstance(law, SubgammaVector):
        return f"{_law_code(law.law)}  # sigma = {list(law.sigma)}, c = {list(law.c)}"
    if isinstance(law, Product):
        return f"bk.Product({[str(marginal) for marginal in law.marginals()]})"
    if isinstance(law, GaussianMixture):
        arrays = (law.weights, law.means, law.covariances)
        return f"bk.GaussianMixture({', '.join(str(array.tolist()) for array in arrays)})"
    return f"bk.law({str(law)!r})" if isinstance(law, Law) else repr(law)


def _function_code(function: object, role: str) -> tuple[str, list[str]]:
    """A function's name, and the line that brings it into scope."""
    if not inspect.isfunction(function) or not (name := function.__qualname__).isidentifier():
        return role, [f"# {role} is the function that was searched"]
    module = function.__module__
    if module not in sys.modules:  # a file that was run, and not imported
        module = Path(function.__code__.co_filename).stem
    return name, [f"from {module} import {name}"] if module != "__main__" else []


def _error_code(error: ErrorOf) -> list[str]:
    """The imports, and then the line that builds an error function again."""
    name, imports = _function_code(error.estimator, "estimator")
    offered = {"delta": error.delta, "model": "p"}
    given = {key: x for key, x in offered.items() if key in error.takes or callable(error.radius)}
    if callable(error.radius):
        given["radius"], more = _function_code(error.radius, "radius")
        imports += more
    elif error.radius:
        given["radius"] = repr(error.radius)
    options = ("anytime", "looks", "running", "allowance")
    given |= {key: x for key in options if (x := getattr(error, key))}
    if not error.batched:
        given |= {"batched": False, "symmetric": error.symmetric}
    passed = "".join(f", {key}={x}" for key, x in given.items())
    return [*imports, f"error = bk.testing.error_of({name}, truth={error.truth.tolist()}{passed})"]


def checked_case(claim: TailClaim, ratio: float, verdict: TailVerdict, trials: int) -> CheckedCase:
    """The record of a check, with the lines that repeat it."""
    error, delta, median = claim.experiment.error, float(claim.delta), claim.median
    assert isinstance(error, ErrorOf)
    law, (*imports, built) = claim.experiment.sampler.law, _error_code(error)
    declared = ", symmetric=True" if claim.symmetric else ""
    if median:
        declared = f", groups={median.groups}, centre={median.centre}"
    code = [
        "import boundkit as bk",
        *imports,
        f"p = {_law_code(law)}",
        built,
        f"bk.check_tail(error, p, n={verdict.n}, radius={claim.radius}, delta={delta},",
        f"              level={verdict.level}, trials={trials}, rng={verdict.seed}{declared})",
    ]
    return CheckedCase(law, verdict.n, delta, claim.radius, ratio, verdict, "\n".join(code), claim)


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
        return f"{_cases(self.cases)}, with {' and '.join(spans)}{skipped}"


@dataclass(frozen=True, repr=False)
class SearchVerdict(Displayed, Verdict):
    """ "rejected" with a `counterexample`, or "survived" with the `closest` call.

    A true claim is rejected with chance at most `level`, over the whole search. The status is
    "undecided" if the search did not finish, or had no power in some case, or left a likely
    failure unconfirmed. `reason` then says which, and what would settle it.
    """

    counterexample: CheckedCase | None
    closest: CheckedCase | None
    coverage: Coverage
    level: float
    seed: int
    reason: str = ""
    seconds: float = field(default=0.0, compare=False)

    @property
    def detectable(self) -> float | None:
        """That of the test of the counterexample or the closest call, as in `TailVerdict`."""
        case = self.counterexample or self.closest
        return case.verdict.detectable if case else math.inf

    def document(self) -> list[Block]:
        if self.counterexample:
            found = f"Found among {_cases(self.coverage.cases)}. To reproduce it:"
            code = indent(self.counterexample.code, "  ")
            return [Verbatim(f"{self.counterexample.verdict!r}\n{found}\n{code}")]
        seen = f"no counterexample in {self.coverage}" if self.coverage.cases else "no case seen"
        lines = [f"{self.status}: {seen}"]
        if methods := self.coverage.methods:
            counts = ", ".join(f"{number} by {kind}" for kind, number in methods.items())
            lines.append(f"  screened {counts}; the optimiser proposed {self.coverage.optimised}")
        if self.closest:
            lines += [
                f"Closest call, where the error's 1 - delta quantile is about "
                f"{self.closest.ratio:.3g} of the radius:",
                indent(repr(self.closest.verdict), "  "),
            ]
        return [Verbatim("\n".join([*lines, self.reason or _NO_PROOF]))]


def _cases(number: int) -> str:
    return "1 case" if number == 1 else f"{number} cases"
