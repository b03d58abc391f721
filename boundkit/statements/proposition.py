"""A theorem as it is stated: its parts and hypotheses, and the whole as text and as LaTeX."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from itertools import chain
from typing import Any, Literal

import sympy

from ..errors import InputError, one_of
from ..io.documents.latex import escape_latex
from ..numerics.caching import cached_property
from ..sources import Source
from ..symbolic.layout import display
from ..symbolic.parser import listed
from ..symbolic.parser_tree import Chain
from ..symbolic.printing import latex, text
from ..symbolic.symbols import SIGNS, assumes_only, delta, error, hold, radius, symbols_of
from ..symbolic.typed import latex_of, statement_of, typed
from ..value import Side
from . import conditions
from .reading import read

Form = Literal["radius", "tail", "upper", "lower", "equal"]

SIDES: dict[Form, Side] = {
    "radius": "upper",
    "tail": "upper",
    "upper": "upper",
    "lower": "lower",
    "equal": None,
}
_TEXT = {
    "radius": "with probability at least {chance}:  {subject} <= {bound}",
    "tail": "P({subject} > {radius}) <= {bound}",
    "upper": "{subject} <= {bound}",
    "lower": "{subject} >= {bound}",
    "equal": "{subject} = {bound}",
}
_LATEX = {
    "radius": r"{subject} \le {bound}",
    "tail": r"\Pr\left[{subject} > {radius}\right] \le {bound}",
    "upper": r"{subject} \le {bound}",
    "lower": r"{subject} \ge {bound}",
    "equal": r"{subject} = {bound}",
}
_WIDTH, _CITATION_WIDTH = 100, 60
_FORMULAS = textwrap.TextWrapper(
    _WIDTH, " " * 4, " " * 8, break_long_words=False, break_on_hyphens=False
)


@dataclass(frozen=True, eq=False, repr=False)
class Proposition:
    """All of a `Theorem` but its numbers. That class describes the fields."""

    name: str
    _: KW_ONLY
    source: Source | str
    bound: sympy.Expr
    form: Form = "radius"
    subject: sympy.Expr = error
    assumes: Sequence[Any] = ()
    where: Any = field(default_factory=dict)
    integer: InitVar[Any] = ()
    symbols: Sequence[sympy.Symbol] = ()
    setting: str = ""
    note: str = ""
    topic: str = ""  # a key of `TOPICS`, for a theorem of the catalogue
    about: str = ""  # what it gives, in a few words
    fixed: Mapping[str, sympy.Expr] = field(default_factory=dict)  # filled by `substitute`

    def __post_init__(self, integer: Any) -> None:
        one_of(SIDES, self.form, "form")
        integers = [name.strip() for names in listed(integer) for name in str(names).split(",")]
        vars(self).update(read(self, integers))
        if not all(map(conditions.is_condition, self.assumes)):
            raise InputError(f"{self.name}: assumes must be a list of inequalities")
        for part in self._parts:
            if floats := part.atoms(sympy.Float):
                raise InputError(
                    f"{self.name}: write the constant {float(floats.pop())} exactly, as in "
                    'sympy.Rational("0.45")'
                )
        # SymPy simplifies a statement by every assumption, so each must be one that `ranges` has.
        used = symbols_of([*self._parts, *self.where])
        whole = {x.name for x in (*used.values(), *self.subject.free_symbols) if x.is_integer}
        if stray := [name for name in integers if name not in whole]:
            raise InputError(f"{self.name}: the integer {stray[0]} is no variable of its text")
        for name, symbol in used.items():
            if not assumes_only(symbol, (*SIGNS, "integer", "even", "odd")):
                raise InputError(
                    f"{name} may be assumed real, integer, even, odd or of one sign, no more"
                )
        if any(part.has(typed) for part in self._parts):
            statement_of(self.bound.xreplace(self.meanings))  # which refuses to capture a name

    @property
    def _parts(self) -> list[Any]:
        return [self.bound, *self.assumes, *self.where.values()]

    @cached_property
    def parameters(self) -> dict[str, sympy.Symbol]:
        """The symbols that an evaluation needs, by keyword."""
        return {k: x for k, x in symbols_of(self._parts).items() if x not in self.where}

    @cached_property
    def expression(self) -> sympy.Expr:
        """The bound as a plain SymPy expression, with abbreviations written out."""
        return self.bound.xreplace(self.meanings).doit()

    @cached_property
    def meanings(self) -> dict[sympy.Symbol, sympy.Expr]:
        """Each abbreviation in terms of the parameters."""
        found: dict[sympy.Symbol, sympy.Expr] = {}
        for short, meaning in self.where.items():
            found[short] = meaning.xreplace(found)
        return found

    @cached_property
    def declarations(self) -> list[Chain]:
        """The functions and the laws that its formulas use."""
        formulas = [x for part in (self.subject, *self._parts) for x in part.atoms(typed)]
        found = {chain for x in formulas for chain in statement_of(x).conditions}
        return sorted(found, key=Chain.text)

    def shared(self, symbol: sympy.Symbol) -> sympy.Expr:
        """What stands for `delta` or `radius` in this theorem."""
        return self.fixed.get(symbol.name, self.parameters.get(symbol.name, symbol))

    @cached_property
    def hypotheses(self) -> list[Any]:
        """The range of each parameter, then `assumes`, then the range of each abbreviation."""
        first, last = (map(conditions.ranges, x) for x in (self.parameters.values(), self.where))
        return [*chain(*first), *self.assumes, *chain(*last)]

    @property
    def _chance(self) -> sympy.Expr:
        return sympy.Add(1, -hold(self.shared(delta)), evaluate=False)

    def _claim(self, forms: dict[str, str], show: Callable[[Any], str]) -> str:
        parts = {"subject": self.subject, "bound": self.bound, "radius": self.shared(radius)}
        shown = {name: show(x) for name, x in (parts | {"chance": self._chance}).items()}
        return forms[self.form].format(**shown)

    def _condition_text(self, condition: Any) -> str:
        """One hypothesis, with the abbreviations that it uses spelled out after it."""
        is_equation = isinstance(condition, sympy.Eq)
        if is_equation and condition.lhs == sympy.floor(condition.rhs, evaluate=False):
            return f"{text(condition.rhs)} to be a whole number"
        used = [short for short in self.where if short in condition.free_symbols]
        spelled = ", ".join(f"{short} = {text(self.where[short])}" for short in used)
        return f"{text(condition)} (where {spelled})" if used else text(condition)

    def text(self) -> str:
        """The setting, the claim, the hypotheses, and the meaning of each symbol."""
        lines = [f"{self.name} ({self.source})", *textwrap.wrap(self.setting, _WIDTH), ""]
        formulas = [self._claim(_TEXT, text)]
        formulas += [f"where {chain.text().replace('==', '=')}" for chain in self.declarations]
        formulas += [f"where {short} = {text(meaning)}" for short, meaning in self.where.items()]
        formulas += [f"provided {text(condition)}" for condition in self.assumes]
        lines += map(_FORMULAS.fill, formulas)
        described = [
            s for s in (self.subject, *self.parameters.values()) if getattr(s, "meaning", "")
        ]
        if described:
            width = max(len(symbol.name) for symbol in described)
            lines += ["", *(f"    {symbol.name:{width}}  {symbol.meaning}" for symbol in described)]
        if self.note:
            lines += ["", *textwrap.wrap(self.note, _WIDTH)]
        return "\n".join(lines)

    def latex(self) -> str:
        """The statement and its citation as one display, in lines that fit an article."""
        defined = [latex_of(chain, self._parts) for chain in self.declarations]
        defined += [f"{latex(short)} = {latex(x)}" for short, x in self.where.items()]
        chance = [latex(self._chance)] if self.form == "radius" else []
        clauses = {
            "with probability at least": chance,
            "where": defined,
            "provided": list(map(latex, self.assumes)),
        }
        groups = [
            [rf"\text{{{words} }} {formulas[0]},", *(f"{x}," for x in formulas[1:])]
            for words, formulas in clauses.items()
            if formulas
        ]
        claim = self._claim(_LATEX, latex) + "," * bool(groups and not chance)
        if groups:
            groups[-1][-1] = groups[-1][-1].removesuffix(",")
        cited = textwrap.wrap(f"[{self.source}]" if self.source else "", _CITATION_WIDTH)
        groups += [[rf"\text{{{escape_latex(line)}}}"] for line in cited]
        return display(claim, *groups)

    def __repr__(self) -> str:
        return self.text()

    def _repr_latex_(self) -> str:
        return f"$$\n{self.latex()}\n$$"
