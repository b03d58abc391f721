"""Conditions: comparisons, sets of numbers, and laws."""

import re
from dataclasses import dataclass, field

from ..parser_tree import Chain, Node
from .arithmetic import bare, number
from .clauses import Clause
from .cleaning import RELATIONS
from .operators import INFINITY, Formulas
from .tokens import Token, refusal, split

_LAWS = {
    "norm": "N Normal",
    "bernoulli": "Bernoulli Bern Ber",
    "binom": "Binomial Binom Bin",
    "poisson": "Poisson Pois Poi",
    "beta": "Beta",
    "uniform": "Uniform Unif U",
    "laplace": "Laplace Lap",
}
_SETS = re.compile(r"\\mathbb\{([RZN])\}(?:[_^]\{?(0|\+|\*|>=?\d+)\}?)?")


@dataclass
class Reading:
    """Relations, and the variables that were said to be integers or any real number."""

    chains: list[Chain] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)
    reals: list[str] = field(default_factory=list)
    naturals: list[Node] = field(default_factory=list)


def add_condition(reader: Formulas, clause: Clause, found: Reading) -> None:
    """Add a condition such as x > 0, or a, b > 0."""
    (first, *rest), signs = split(clause[-1], RELATIONS)
    tail = clause[-1][len(first) :]
    if len(clause) > 1 and len(signs) > 1:
        raise refusal("this comma is ambiguous: give each variable its own bounds", clause[-1])
    is_set = signs == [r"\in"] and not (rest[0][:1] in (["("], ["["]) and "," in rest[0])
    for subject in (*clause[:-1], first):
        if not signs or signs == [r"\sim"] or is_set:
            x = reader.read(subject)
            if x.op != "name":
                raise refusal("expected a comparison such as \\le", subject, len(subject))
            if signs == [r"\sim"]:
                law = _law(reader.over(rest[0]))
                found.chains.append(Chain((x, law), ("~",), is_declaration=True))
            else:
                _member(reader, x, rest[0] if rest else [Token(r"\mathbb{R}")], found)
        elif signs == ["=="] and r"\dots" in tail:
            _member(reader, reader.read(subject), rest[0], found)
        else:
            found.chains.append(reader.comparison([*subject, *tail]))


def _member(reader: Formulas, x: Node, tokens: list[Token], found: Reading) -> None:
    r"""Add that x is in \mathbb{N} or the like, in [n], or in \{1, \dots, n\}."""
    if match := _SETS.fullmatch("".join(tokens)):
        kind, mark = match[1], match[2] or ""
        if mark in ("+", "*", "0") and kind != "N":
            raise refusal(r"this set may or may not hold 0; write _{>0} or _{\ge 0}", tokens)
        (found.reals if kind == "R" else found.integers).append(x.label)
        mark = {"0": ">=0", "+": ">=1", "*": ">=1"}.get(mark, mark)
        if bound := re.fullmatch(r"(>=?)(\d+)", mark):
            found.chains.append(Chain((x, number(bound[2])), (bound[1],)))
        elif kind == "N":
            found.naturals.append(x)
        return
    inside = tokens[1:-1] if tokens[:1] in (["["], [r"\{"]) else tokens
    parts = [[Token("1")], inside] if tokens[:1] == ["["] else split(inside, [r"\dots"])[0]
    if len(parts) != 2 or x.op != "name":
        raise refusal("this set is no range of numbers", tokens)
    high = reader.end(parts[1]) if parts[1] else INFINITY
    found.integers.append(x.label)
    found.chains.append(Chain((reader.read(parts[0]), x, high), ("<=", "<=")))


def _law(reader: Formulas) -> Node:
    r"""A law in the usual notation, or with SciPy's name and parameters in \mathtt."""
    token = reader.take()
    word = re.sub(r"^\\\w+\{ ?|\}$", "", token)
    args: tuple[Node, ...] = ()
    if word == "chi" and (scripts := reader.scripts()).get("^") == ["2"]:
        args = (reader.read(scripts["_"]),) if "_" in scripts else ()
        word, token = "chi2", Token(r"\mathtt")
    if reader.peek() in ("(", "["):
        for part in filter(None, split(reader.enclosed(), ",")[0]):
            is_keyword = part[1:2] == ["=="]
            value = reader.read(part[2 * is_keyword :])
            args += (Node("keyword", (value,), str(part[0])) if is_keyword else value,)
    if reader.peek():
        reader.unknown()
    if token.startswith(r"\mathtt"):
        return Node("law", args, word)
    name = next((name for name, words in _LAWS.items() if word in words.split()), "")
    if not name or any(arg.op == "keyword" for arg in args):
        reader.fail("authors differ on this law's parameters; state it as text, by SciPy's name")
    if name == "laplace" and len(args) == 1:
        args = (number("0"), *args)
    if name in ("norm", "uniform") and len(args) != 2:
        reader.fail("this law takes two parameters")
    if name == "uniform" and args[0] != number("0"):
        args = (args[0], Node("+", (args[1], Node("neg", args[:1]))))
    if name == "norm" and args[1] != number("1"):
        variance = bare(args[1])
        is_square = variance.op == "^" and variance.args[1] == number("2")
        args = (args[0], Node("abs", variance.args[:1]) if is_square else Node("sqrt", args[1:]))
    return Node("law", args, name)
