"""Terms and goals in short, as in "x*y > 0 | x(0,1) y[0,inf) k{1,5} | x - y >= 0".

A range in braces holds integers. The name x_ stands for x'.
"""

import re
from dataclasses import replace

import pytest

from boundkit.checker.algebra.functions import substitute
from boundkit.checker.algebra.terms import variable
from boundkit.checker.analysis.limits import X
from boundkit.checker.budget import StuckError
from boundkit.checker.goals import POSITIVE, RELATIONS, Box, Condition, Goal, Span, Step
from boundkit.checker.replay import check_step
from boundkit.checker.translate import Translator
from boundkit.symbolic.parser import parse_formula

SIGNS = {text: signs for signs, text in RELATIONS.items()}


def T(text):
    f = Translator((), {}).term(parse_formula(text))
    f = substitute(f, {name: variable(name.replace("_", "'")) for name in f.names})
    return substitute(f, {"X": variable(X)})


def B(text):
    spans = []
    for name, left, low, high, right in re.findall(r"(\S+?)([(\[{])(\S+),(\S+)([)\]}])", text):
        ends = [None if end.endswith("inf") else T(end) for end in (low, high)]
        closed = frozenset(side for side, mark in ((1, left), (-1, right)) if mark not in "()")
        spans.append(Span(name.replace("_", "'"), *ends, closed, left == "{"))
    return Box(tuple(spans))


def C(text):
    term, relation, _ = text.rsplit(maxsplit=2)
    return Condition(T(term), SIGNS[relation])


def G(text):
    claim, box, *given = f"{text} | ".split(" | ") if " | " not in text else text.split(" | ")
    main = C(claim)
    return Goal(main.term, B(box), main.signs == POSITIVE, tuple(map(C, given)))


def granted(goals):
    """Steps that stand for goals that were proved earlier."""
    return tuple(Step(goal, "granted") for goal in goals)


def assert_needs_each_premise(step):
    """The step is accepted, but not if any premise is missing or has lost its strictness."""
    check_step(step)
    for premise in step.premises:
        others = tuple(each for each in step.premises if each is not premise)
        weaker = granted([replace(premise.goal, strict=False)])
        for premises in [others, others + weaker][: 1 + premise.goal.strict]:
            with pytest.raises(StuckError):
                check_step(replace(step, premises=premises))
