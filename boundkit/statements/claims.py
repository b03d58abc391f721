"""What `prove` takes a theorem to claim, and the comparison of its bound with another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import sympy

from ..errors import InputError
from ..symbolic import symbols
from ..symbolic.parser import listed, parse_statement
from ..symbolic.parser_tree import Node
from ..symbolic.typed import statement_of, typed
from . import conditions
from .proposition import Proposition
from .reading import Names

_EXCEEDS = Node("P", (Node("name", label="subject"), Node("name", label="radius")), ">")


def own_claim(theorem: Proposition) -> "Ordering":
    """The theorem itself, if its subject is a formula."""
    subject, bound, form = theorem.subject, theorem.bound, theorem.form
    is_random = form in ("radius", "tail")
    meant = subject.xreplace(theorem.meanings)
    if not (statement_of(meant).laws if is_random else meant.args):
        raise InputError(
            f"{theorem.name} is about {subject}, which is no formula"
            f"{' of random variables with named laws' * is_random}. Give it such a subject, or "
            'compare its bound: prove(theorem <= other), or prove(theorem <= "a formula")'
        )
    if not is_random:
        return Ordering(subject, {"upper": "<=", "lower": ">="}.get(form, "=="), theorem)
    shared = theorem.shared(symbols.delta if form == "radius" else symbols.radius)
    radius, chance = (bound, shared) if form == "radius" else (shared, bound)
    exceeds = typed.of(_EXCEEDS, (), {"subject": subject, "radius": radius})
    return Ordering(exceeds, "<=", chance, (theorem,))


@dataclass(frozen=True)
class Ordering:
    """A claim for `prove`. A theorem stands for its bound, and brings its hypotheses."""

    left: Any
    relation: str
    right: Any
    under: Sequence[Proposition] = ()

    def __bool__(self) -> NoReturn:
        raise InputError("a comparison of theorems is decided by boundkit.prove")

    def as_text(self, where: Any, integer: Any) -> tuple[str, list[Any], list[Any]]:
        """The arguments of `prove`, with the user's own added. Symbols of one name are the same."""
        sides, texts = [self.left, self.right], [x for x in listed(where) if isinstance(x, str)]
        theorems = [*self.under, *(x for x in sides if isinstance(x, Proposition))]
        given = []
        for theorem in theorems:
            # Two theorems may give one letter two meanings, so then no abbreviation is kept.
            out = theorem.meanings if len(theorems) > 1 else {}
            if doubtful := [x for x in out if re.search(rf"\b{x.name}\b", " ".join(texts))]:
                raise InputError(
                    f"{doubtful[0]} is an abbreviation of one theorem, so write it out"
                )
            sides = [theorem.bound.xreplace(out) if x is theorem else x for x in sides]
            given += [conditions.swapped(each, out) for each in theorem.hypotheses]
            kept = {} if out else theorem.where
            given += [sympy.Eq(*pair, evaluate=False) for pair in kept.items()]
        names, declared = Names([]), [x.text() for each in theorems for x in each.declarations]
        for k, x in enumerate(sides):
            sides[k] = x if isinstance(x, sympy.Basic) else names.formula(str(x), declared + texts)
        claim = sympy.Rel(*sides, self.relation, evaluate=False)
        used = sorted(set().union(*(part.free_symbols for part in (claim, *given))), key=str)
        given = [*(each for x in used for each in conditions.ranges(x)), *given]
        found = statement_of(claim, *given)
        stated = dict.fromkeys(chain.text() for chain in found.conditions)
        whole = [x.name for x in used if x.is_integer]
        needless = {f"floor({name}) == {name}" for name in whole}
        needless |= {chain.text() for chain in parse_statement("0 == 0", texts).conditions}
        where = [*(text for text in stated if text not in needless), *listed(where)]
        return found.claim.text(), where, [*whole, *listed(integer)]
