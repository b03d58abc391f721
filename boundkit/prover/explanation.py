"""A proof in words, from its tree of rules."""

from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from math import inf

from ..checker.algebra.display import exact_text
from ..checker.algebra.polynomials import factor, factored, is_zero
from ..checker.algebra.terms import ONE
from ..checker.facts import Fact
from ..checker.goals import Step

MAX_LINES = 2000

# Each follows the goal of a step. The names in braces are those of the rule's witness.
_WORDS = {
    "enclosure": "by interval arithmetic",
    "endpoints": "take the ends of the range of {name} apart",
    "continuity": "by continuity, the ends can be left out",
    "integers": "take the integers up to {last} apart from the others",
    "smoothing": "rewrite it",
    "factors": "it equals {product}",
    "monomial": "by the signs of its factors",
    "summands": "it is a sum of such parts",
    "squares": "compare the squares of {p} and {n}",
    "logarithms": "compare the logarithms of {p} and {n}",
    "coefficients": "in the distances of its kernels from the ends of their ranges, "
    "no coefficient is negative",
    "ordering": "in each order of the variables, and in their gaps, no coefficient is negative",
    "discriminant": "as a quadratic in {kernel}, it opens upwards and does not cross 0",
    "addition": "use the addition formulas of sin and cos",
    "shift": "move the operand of {kernel} by {by}, with the recurrence of gamma",
    "tangent": "use {kernel} {relation} {bound}",
    "neighbour": "use {kernel} {relation} {bound}, by monotonicity",
    "parabola": "use exp(u) <= 1 + u + {c}*u^2, for u <= {top}, on {kernel}",
    "between": "it holds at a lower and at an upper bound of {kernel}",
    "solved": "solve {condition} for {name}, with the root {r}",
    "multiple": "subtract {m} times the left side of {condition}",
    "rising": "it {course} in {name}, so take {name} = {r}",
    "whole": "it is an integer",
    "named": "make {kernel} a variable",
    "stepwise": "by induction on {name}",
    "vacuous": "no point here has {condition}",
    "either": "it holds with either branch of {kernel}",
    "greater": "use {kernel} >= {branch}",
    "fraction": "{kernel} falls short of its operand by 0, or by a number in (0, 1)",
    "cut": "cut at {name} = {r}",
    "change": "put {name} = {image}",
    "periodic": "it has period {period} in {name}",
    "primitive": "bound {kernel} by antiderivatives",
    "integrable": "compare the integrand with a simpler one at each end",
    "trichotomy": "take apart the cases for the sign of {term}",
    "generating": "compare the body of {kernel} with terms whose means its law gives",
    "replaced": "inside {kernel}, {part} is {image}",
    "unfolding": "write {kernel} with the density or the masses of its law",
    "bracket": "put its bounds in the place of {kernel}",
    "transitive": "use {kernel} {relation} {bound}",
    "linearity": "join the terms that run over one range",
    "termwise": "{kernel} {relation} 0, term by term",
    "split": "split the range of {kernel} at {at}",
    "reindexed": "shift the index of {kernel}",
    "empty": "set apart the case in which {kernel} is empty",
    "induction": "use {kernel} {relation} {bound}, by induction with {partial} as the bound so far",
    "series": "set the {name} series against {kernel}",
    "unimodal": "compare {kernel} with its integral; its terms peak at {peak}",
    "exponential": "write {kernel} as the exponential of a sum",
    "summable": "by the ratio test, or by comparison with powers of k and log(k)",
    "recurrences": "use the recurrences of powers and factorials",
    "cancelled": "leave out the powers and factorials that multiply it",
    "reciprocal": "{kernel} is 0 at a pole of gamma, and its reciprocal elsewhere",
    "asymptotic": "put the value of {kernel} in its place",
    "everywhere": "the body of {kernel} never passes {bound}",
    "bounded": "the body is continuous, and stays bounded towards both ends",
    "attained": "take the body of {kernel} at {r}",
    "monotone": "{subject} {course} in {name}, so take the limit at {end}",
    "concave": "its slope in {name} can only turn from + to -, so take the limits at both ends",
    "convex": "its slope turns from - to + at {name} = {r}, where it is least",
    "zero": "by Taylor's theorem, from its zero of order {order} at {end}",
    "pieces": "by ball arithmetic {cover}, and on each side of that",
    "subdivision": "by branch and bound on {cover}",
}
# Where these rules cite an enclosure, it is a side condition, such as 1 - p > 0.
_QUIET = ("factors", "monomial", "summands", "coefficients")


def _words(step: Step) -> str:
    goal, words = step.goal, dict(step.witness)
    if step.rule == "enclosure" and not goal.f.names:
        return "exactly" if goal.f.op == "num" or is_zero(goal.f) else "by ball arithmetic"
    if step.rule == "factors":
        words["product"] = factored(*factor(goal.f))
    if "side" in words:
        words["relation"] = ">=" if words["side"] > 0 else "<="
    if inward := words.get("inward"):
        span = goal.box[words.get("name", goal.box.names[0])]
        words["end"] = span.end(inward) or -inward * inf
        words["course"] = "increases" if inward > 0 else "decreases"
    if divisor := words.get("divisor"):
        words["subject"] = "it" if divisor is ONE else f"its quotient by {divisor}"
    if points := words.get("points"):
        place, count = f"[{exact_text(points[0])}, {exact_text(points[-1])}]", len(points) - 1
        cover = f"with Taylor forms on {place}" + f" in {count} pieces" * (count > 1)
        words["cover"] = cover if points[0] < points[-1] else f"at {exact_text(points[0])}"
    if "splits" in words:
        words["cover"] = f"{1 + sum(map(bool, words['splits']))} boxes"
    return _WORDS.get(step.rule, f"by the rule {step.rule}").format(**words)


def _lines(step: Step, shown: set[Step], level: int) -> Iterator[str]:
    """Each step, indented below the one that it supports. Those `shown` are not repeated."""
    line = f"{'  ' * level}{step.goal}: {_words(step)}."
    premises = [p for p in step.premises if p.rule != "enclosure" or step.rule not in _QUIET]
    if step in shown and premises:
        yield f"{line} (Shown above.)"
        return
    shown.add(step)
    yield line
    for premise in premises:
        yield from _lines(premise, shown, level + 1)


def explanation(proofs: Mapping[Fact, list[Step]]) -> tuple[str, ...]:
    """The lines of a proof. A guard comes below the formula that it keeps defined."""

    def lines() -> Iterator[str]:
        shown: set[Step] = set()
        for node, group in groupby(proofs.items(), lambda item: item[0].node):
            if node:
                yield f"{node.text()} is defined:"
            for step in dict.fromkeys(step for _, steps in group for step in steps):
                yield from _lines(step, shown, int(node is not None))

    found = list(islice(lines(), MAX_LINES + 1))
    if len(found) > MAX_LINES:
        found[-1] = "(The remaining steps are not shown.)"
    return tuple(found)
