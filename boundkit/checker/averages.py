"""E[...] and P[...] as means under the laws of the table, with their guards."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from inspect import Parameter, Signature
from math import prod

from ..errors import InputError, quoted
from ..symbolic.parser_tree import Node
from .algebra.functions import absolute, exp, formula, maximum, sign
from .algebra.operators import Operator, bind, converges, written_out
from .algebra.polynomials import collect, expand
from .algebra.terms import ONE, ZERO, Term, UndefinedError, total, variable
from .facts import Fact
from .goals import POSITIVE, Condition
from .laws import FAMILIES, MEANS, VARIANTS, conditions, unfolded
from .ranges import ranges

Laws = Mapping[str, Operator]  # the mean of 1 under the law of each variable


def read_law(
    node: Node, term: Callable[[Node], Term], x: str, integers: tuple[str, ...]
) -> tuple[Operator, Term, list[Fact]]:
    """A law of the table for x, the term in x that has the law of the node, and the guards."""
    if (law := VARIANTS.get(node.label)) is None:
        raise InputError(f"the prover has no law {quoted(node.label)}: use {', '.join(VARIANTS)}")
    defaults = {"loc": ZERO} | ({"scale": ONE} if FAMILIES[law.family].op == "integral" else {})
    names = dict.fromkeys(law.shapes.split(), Parameter.empty) | defaults
    takes = [Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=d) for key, d in names.items()]
    named = {arg.label: term(arg.args[0]) for arg in node.args if arg.op == "keyword"}
    plain = [term(arg) for arg in node.args[: len(node.args) - len(named)] if arg.op != "keyword"]
    try:
        if len(plain) + len(named) < len(node.args):
            raise TypeError("a name is repeated, or comes before a value that has none")
        values = {"scale": ONE, "loc": ZERO, **Signature(takes).bind(*plain, **named).arguments}
    except TypeError as error:
        raise InputError(f"{node.label} takes {', '.join(names)}: {error}") from None
    mean = bind(
        f"E[{law.family}]", x, ONE, *(formula(text, guard=None, **values) for text in law.values)
    )
    needs = [Condition(values[key], POSITIVE) for key in ("scale", *law.positive)]
    needs += conditions(mean, integers)
    image = values["loc"] + values["scale"] * formula(law.image, variable(x), **values)
    if any(c.term.op == "num" and int(sign(c.term).value) not in c.signs for c in needs):
        raise UndefinedError
    return mean, image, [Fact(c, node=node) for c in needs if c.term.op != "num"]


def indicator(c: Condition) -> Term:
    """1 where a condition holds, and 0 where it fails."""
    s = sign(c.term)
    outcomes = {1: maximum(s, ZERO), -1: maximum(-s, ZERO)}
    return total((u, (k in c.signs) - (0 in c.signs)) for k, u in outcomes.items()) + (0 in c.signs)


def throughout(facts: Iterable[Fact], laws: Laws) -> list[Fact]:
    """Guards for each value of the variables. One that fails with no mass shows nothing."""
    for name, law in laws.items():
        facts = [
            replace(fact.throughout(unfolded(law), span, given), suffices=True)
            for fact in facts
            for span, given in ranges(law, name)
        ]
    return list(facts)


def iterated(f: Term, laws: Laws, node: Node) -> tuple[Term, list[Fact]]:
    """The mean over one variable after another, and guards by which it converges absolutely."""
    size, facts = absolute(f) if len(laws) > 1 else f, list[Fact]()
    for name, law in laws.items():
        f, size = (bind(law.op, name, g, *law.ends) for g in (f, size))
        facts = [
            *throughout(facts, {name: law}),
            Fact(Condition(converges(size), POSITIVE), (), node),
        ]
        if (terms := written_out(unfolded(f))).op != MEANS[f.op].op:
            f, size, facts = terms, written_out(unfolded(size)), facts[:-1]
    return f, facts


def _factors(monomial: Term) -> Iterator[Term]:
    for base, q in monomial.factors():
        summands = expand(base.args[0]).summands() if base.op == "exp" else []
        yield from [exp(u * weight) for u, weight in summands] or [base**q]


def averaged(f: Term, laws: Laws, node: Node) -> tuple[Term, list[Fact]]:
    """The mean of f. By independence, that of a product of functions of one variable factors."""
    if len(laws) < 2:
        return iterated(f, laws, node)
    found, facts = ZERO, list[Fact]()
    for monomial, c in collect(expand(f), lambda base, q: bool(base.names & set(laws))).items():
        groups: dict[tuple[str, ...], list[Term]] = {}
        for u in _factors(monomial):
            groups.setdefault(tuple(name for name in laws if name in u.names), []).append(u)
        if any(len(names) > 1 for names in groups):
            return iterated(f, laws, node)
        for names, factors in groups.items():
            mean, more = iterated(prod(factors, start=ONE), {x: laws[x] for x in names}, node)
            c, facts = c * mean, facts + more
        found += c
    return found, [replace(fact, suffices=True) for fact in facts]
