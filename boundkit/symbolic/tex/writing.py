"""The typed tree as LaTeX for math mode. Terms and factors keep their order.

`Node`, `Chain` and `Statement` call this module, which therefore cannot import their types.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..functions import FUNCTIONS
from ..layout import width

GREEK = re.compile(
    "alpha|beta|gamma|delta|(var)?(epsilon|theta|rho|phi)|zeta|eta|iota|kappa|lambda|mu|nu|xi|pi"
    "|sigma|tau|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|ell"
)
ACCENTS = ("hat", "bar", "tilde", "check")

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "~": r"\sim"}
_OPEN_ENDED = ("sum", "prod", "inf", "sup", "limit", "diff")  # these reach as far as they can
_TALL = re.compile(r"\\(frac|binom|sqrt|sum|prod|int|left)(?![a-z])")
_WIDEST = 24  # in ems, of a fraction or a root, inside which no line can end
_SHORT = 5  # in ems, of an exponent of e


def name(label: str) -> str:
    """A variable, such as mu_hat_1."""
    stem, *indices = label.split("_")
    if stem and all(map(str.isalnum, indices)) and indices:
        marks = {"prime": "'", "star": "^*"}
        head, mark = name(stem), marks.get(indices[-1], "")
        if indices[0] in ACCENTS:
            head = rf"\{indices.pop(0)}{{{head}}}"
        index = ",".join(map(name, indices[: len(indices) - bool(mark)]))
        index = index.replace(r",\mathit{plus},", "+").replace(r",\mathit{minus},", "-")
        return head + f"_{{{index}}}" * bool(index) + mark
    if GREEK.fullmatch(label):
        return f"\\{label}"
    plain = label.replace("_", r"\_")
    return plain if len(label) == 1 or label.isdigit() else rf"\mathit{{{plain}}}"


def latex_number(decimal: str) -> str:
    """A decimal, with its exponent as a power of ten."""
    mantissa, _, exponent = decimal.lower().partition("e")
    if not exponent:
        return decimal
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}".removeprefix(r"1 \cdot ")


def bracketed(tex: str, pair: str = "()") -> str:
    """In brackets, which grow only around something tall."""
    return rf"\left{pair[0]}{tex}\right{pair[1]}" if _TALL.search(tex) else pair[0] + tex + pair[1]


@dataclass(frozen=True)
class Typesetter:
    """`names` has the TeX of variables. A node whose `op` is "printed" has its own as its label.

    The result has one reading, and needs only amsmath. With `for_paper` it needs amssymb too,
    omits the dots and brackets that only a parser needs, and recasts what no line would hold.
    """

    names: Mapping[str, str]
    for_paper: bool = False
    flat: bool = False  # whether a fraction is a/b, as in an exponent or in another fraction

    def chain(self, sides: Iterable[Any], relations: Iterable[str]) -> str:
        """Formulas with comparisons between them."""
        first, *rest = map(self.at, sides)
        links = zip(relations, rest, strict=True)
        return first + "".join(f" {_RELATIONS.get(op, op)} {side}" for op, side in links)

    def at(self, node: Any, level: int = _SUM, *, last: bool = True) -> str:
        """A formula, in brackets if it binds less than `level` or would reach into what follows."""
        tex, own = self._formula(node, last)
        return bracketed(tex) if own < level or (node.op in _OPEN_ENDED and not last) else tex

    def _flat(self, node: Any) -> str:
        return replace(self, flat=True).at(node)

    def _name(self, label: str) -> str:
        return self.names.get(label) or name(label)

    def _is_wide(self, tex: str) -> bool:
        return self.for_paper and width(tex) > _WIDEST

    def _formula(self, node: Any, last: bool) -> tuple[str, int]:
        """The TeX, and how tightly it binds."""
        match node.op, node.args:
            case "number", _:
                tex = latex_number(node.label)
                return tex, _PRODUCT if "cdot" in tex else _POWER if "^" in tex else _ATOM
            case "printed", _:
                return node.label, _POWER if "^" in node.label else _ATOM
            case "+", terms:
                level = _SUM if self.for_paper else _PRODUCT
                start, *rest = (
                    self.at(x, level if x.op == "+" else _SUM, last=last and i == len(terms))
                    for i, x in enumerate(terms, 1)
                )
                signed = (f" - {x[1:].lstrip()}" if x[0] == "-" else f" + {x}" for x in rest)
                return start + "".join(signed), _SUM
            case "neg", (x,):
                return "-" + self.at(x, _PRODUCT, last=last), _SUM
            case "*", (x, y):
                return self._product(x, y, last), _PRODUCT
            case "/", (x, y):
                return self._fraction(x, y), _PRODUCT
            case "^", (x, y):
                return self._power(x, y), _POWER
            case op, _ if op in FUNCTIONS:
                return self._function(op, node.args)
            case op, _ if op in (*_OPEN_ENDED, "integral"):
                return self._operator(node), _PRODUCT
        return self._atom(node), _ATOM

    def _product(self, x: Any, y: Any, last: bool) -> str:
        # Next to another factor, a/b needs brackets.
        level = _POWER if self.flat else _PRODUCT
        left = self.at(x, level if x.op == "/" else _PRODUCT, last=False)
        right = self.at(y, level, last=last)
        # Without a dot, these would look like one number, a call of a function or a differential.
        is_call = re.match(r"(\\left)?\(", right) and not re.search(r"[\d)]$", left)
        is_unclear = not self.for_paper and (is_call or re.search(r"\bd$", left))
        may_break = self._is_wide(left + right) and not self._is_wide(right)
        if re.match(r"(\\frac\{)?[\d.]", right) or is_unclear or may_break:
            return rf"{left} \cdot {right}"
        before = x.args[1] if x.op == "*" else x
        has_word = r"\mathit" in left + right or right.startswith(r"\mathrm")
        needs_room = has_word or before.op in ("sqrt", "factorial")
        return left + (r" \, " if needs_room else " ") + right

    def _fraction(self, x: Any, y: Any) -> str:
        if self.flat:
            above = self.at(x, _POWER if x.op == "/" else _PRODUCT, last=False)
            return f"{above}/{self.at(y, _POWER)}"
        above, below = self._flat(x), self._flat(y)
        if self._is_wide(below):
            return f"{self.at(x, _PRODUCT, last=False)} {bracketed(self.at(y))}^{{-1}}"
        if self._is_wide(above):
            return rf"\frac{{1}}{{{below}}} {bracketed(self.at(x))}"
        return rf"\frac{{{above}}}{{{below}}}"

    def _base(self, x: Any) -> str:
        """What a power or a factorial applies to. In sin(x)^2, that might be taken for x."""
        tex = self.at(x, _ATOM)
        is_taken = x.op == "name" and re.search(r"[\^' /]|\)$", re.sub(r"lVert.*rVert", "", tex))
        is_unclear = not self.for_paper and x.op in FUNCTIONS and re.match(r"\\(?!left).*\)$", tex)
        return bracketed(tex) if is_taken or is_unclear or x.op == "sqrt" else tex

    def _power(self, x: Any, y: Any) -> str:
        if (x.op, x.label) == ("name", "e"):
            return self._function("exp", (y,))[0]
        if x.op == "log" and y.op == "number":
            return self.at(x).replace(r"\log", rf"\log^{{{self.at(y)}}}", 1)
        return f"{self._base(x)}^{{{self._flat(y)}}}"

    def _function(self, op: str, args: tuple[Any, ...]) -> tuple[str, int]:
        function, x = FUNCTIONS[op], args[0]
        if op == "factorial":
            return f"{self._base(x)}!", _POWER
        parts = tuple(map(self.at, args))
        if op == "exp" or (op, x.op) == ("log", "/"):
            flat = parts[0] if self.flat else self._flat(x)
            if op == "exp" and width(flat) <= _SHORT and not _TALL.search(flat):
                return f"e^{{{flat}}}", _POWER
            parts = (flat,) if op == "log" and width(flat) <= _SHORT else parts
        if op == "sqrt" and self._is_wide(parts[0]):
            return f"{bracketed(parts[0])}^{{1/2}}", _POWER
        if "%s" in function.tex:
            return function.tex % parts, _ATOM
        head = function.tex or rf"\mathrm{{{op}}}"  # GitHub refuses \operatorname
        return head + bracketed(", ".join(parts)), _ATOM

    def _operator(self, node: Any) -> str:
        op, x, (body, *ends) = node.op, name(node.label), node.args
        if op == "diff":
            head = rf"\frac{{\partial}}{{\partial {self._name(node.label)}}}"
            return f"{head} {bracketed(self.at(body))}"
        inner = replace(self, names={**self.names, node.label: x})
        level = _POWER if (op, body.op) == ("prod", "*") else _PRODUCT
        tex = inner.at(body, level, last=op != "integral")
        low, *high = map(self._flat, ends)
        if op == "limit":
            return rf"\lim_{{{x} \to {low}}} {tex}"
        if op == "integral":
            return rf"\int_{{{low}}}^{{{high[0]}}} {tex} \,\mathrm{{d}}{x}"
        if op in ("inf", "sup"):
            return rf"\{op}_{{{x} \in {bracketed(', '.join([low, *high]))}}} {tex}"
        return rf"\{op}_{{{x}={low}}}^{{{high[0]}}} {tex}"

    def _atom(self, node: Any) -> str:
        """A name, a mean, a law or a call of the user's function."""
        op, label = node.op, str(node.label)
        if op in ("name", "infinity"):
            return self._name(label) if op == "name" else r"\infty"
        if op in ("E", "P"):
            head = r"\Pr" if op == "P" else r"\mathbb{E}" if self.for_paper else r"\mathbf{E}"
            return head + bracketed(self.chain(node.args, label.split()), "[]")
        parts = [*map(self.at, node.args)]
        if op == "keyword":
            return f"{name(label)}={parts[0]}"
        if op == "call":
            head = name(label.rstrip("'")) + "'" * label.count("'")
        elif label == "norm" and len(parts) == 2 and "=" not in "".join(parts):
            two = replace(node, op="number", args=(), label="2")
            head = r"\mathcal{N}"
            parts[1] = "1" if parts[1] == "1" else self._power(node.args[1], two)
        else:  # Typewriter letters mark SciPy's names and parameters.
            head = r"\mathtt{" + label.replace("_", r"\_") + "}"
        return head + bracketed(", ".join(parts))


def domain(kinds: Iterable[tuple[str, list[str]]], conditions: list[str], *, spelled: bool) -> str:
    """The real and the integer variables, and then the conditions, with "and" if `spelled`."""
    sets = {"real": r" \in \mathbf{R}", "integer": r" \in \mathbf{Z}"}
    parts = [", ".join(map(name, names)) + sets[kind] for kind, names in kinds]
    between = r" \text{ and } " if spelled else r",\; "
    return r",\; ".join(filter(None, [*parts, between.join(conditions)]))
