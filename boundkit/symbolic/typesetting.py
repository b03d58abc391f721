"""The typed tree as the LaTeX that an author would write. Terms and factors keep their order.

`tex/writing.py` spells out how a formula was read, for a referee. This is for pasting in a paper.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .functions import FUNCTIONS
from .layout import width
from .parser_tree import AVERAGES, BINDERS, Chain, Node
from .swapping import latex_with

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "~": r"\sim"}
_TALL = re.compile(r"\\(frac|binom|sqrt|sum|prod|int|left)(?![a-z])")
_WIDEST = 24  # in ems, of a fraction or a root, inside which no line can end
_SHORT = 5  # in ems, of an exponent of e
_ONE = Node("number", label="1")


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
    """`names` has the TeX of variables. A node whose `op` is "printed" has its own as its label."""

    names: Mapping[str, str]
    flat: bool = False  # whether a fraction is a/b, as in an exponent or in another fraction

    def chain(self, chain: Chain) -> str:
        """Formulas with comparisons between them."""
        if "~" in chain.relations:
            return latex_with(chain, self.names)
        first, *rest = (self.at(side.fold(lambda leaf: leaf, _rebuilt)) for side in chain.sides)
        links = zip(chain.relations, rest, strict=True)
        return first + "".join(f" {_RELATIONS.get(op, op)} {side}" for op, side in links)

    def at(self, node: Node, level: int = _SUM) -> str:
        """A formula, in brackets if it binds less than `level`."""
        tex, own = self._formula(node)
        return bracketed(tex) if own < level else tex

    def _flat(self, node: Node, level: int = _SUM) -> str:
        return replace(self, flat=True).at(node, level)

    def _formula(self, node: Node) -> tuple[str, int]:
        """The TeX, and how tightly it binds."""
        match node.op, node.args:
            case "number", _:
                tex = latex_number(node.label)
                return tex, _PRODUCT if "cdot" in tex else _POWER if "^" in tex else _ATOM
            case "printed", _:
                return node.label, _POWER if "^" in node.label else _ATOM
            case _, ():
                return self.names.get(node.label) or node.latex(), _ATOM
            case "+", terms:
                *firsts, last = terms
                start, *rest = [*map(self._term, firsts), self.at(last)]
                signed = (f" - {x[1:].lstrip()}" if x[0] == "-" else f" + {x}" for x in rest)
                return start + "".join(signed), _SUM
            case "neg", (x,):
                return "-" + self.at(x, _SUM if _is_operator(x) else _PRODUCT), _SUM
            case "*", (x, y):
                return self._product(x, y), _SUM if _is_operator(y) else _PRODUCT
            case "/", (x, y):
                return self._fraction(x, y), _PRODUCT
            case "^", (x, y):
                return self._power(x, y), _POWER
            case op, _ if op in FUNCTIONS:
                return self._function(op, node.args)
        level = _SUM if _is_operator(node) else _PRODUCT if node.op == "integral" else _ATOM
        return self._operator(node), level

    def _term(self, node: Node) -> str:
        """A term that others follow. An extremum or a limit would reach into them."""
        last = node
        while last.op in ("+", "neg", "*"):
            last = last.args[-1]
        return self.at(node, _ATOM if _is_operator(last) else _SUM)

    def _product(self, x: Node, y: Node) -> str:
        # Next to another factor, a/b needs brackets.
        level = _POWER if self.flat else _PRODUCT
        left = self.at(x, level if x.op == "/" else _PRODUCT)
        right = self.at(y, _SUM if _is_operator(y) else level)
        if re.match(r"(\\frac\{)?[\d.]", right) or width(left + right) > _WIDEST > width(right):
            return rf"{left} \cdot {right}"
        last = x.args[1] if x.op == "*" else x
        has_word = r"\mathit" in left + right or right.startswith(r"\mathrm")
        needs_room = has_word or last.op in ("sqrt", "factorial")
        return left + (r" \, " if needs_room else " ") + right

    def _fraction(self, x: Node, y: Node) -> str:
        if self.flat:
            return f"{self.at(x, _POWER if x.op == '/' else _PRODUCT)}/{self.at(y, _POWER)}"
        above, below = self._flat(x), self._flat(y)
        if width(below) > _WIDEST:
            return f"{self.at(x, _PRODUCT)} {bracketed(self.at(y))}^{{-1}}"
        if width(above) > _WIDEST:
            return f"{self._fraction(_ONE, y)} {bracketed(self.at(x))}"
        return rf"\frac{{{above}}}{{{below}}}"

    def _power(self, x: Node, y: Node) -> str:
        if x == Node("name", label="e"):
            return self._function("exp", (y,))[0]
        base, exponent = self.at(x, _ATOM), self._flat(y)
        if x.op == "log" and y.op == "number":
            return base.replace(r"\log", rf"\log^{{{exponent}}}", 1)
        is_taken = x.op == "name" and re.search(r"[\^' /]|\)$", re.sub(r"lVert.*rVert", "", base))
        return f"{bracketed(base) if is_taken or x.op == 'sqrt' else base}^{{{exponent}}}"

    def _function(self, op: str, args: tuple[Node, ...]) -> tuple[str, int]:
        function, x = FUNCTIONS[op], args[0]
        if op == "exp" and width(tex := self._flat(x)) <= _SHORT and not _TALL.search(tex):
            return f"e^{{{tex}}}", _POWER
        if op == "factorial":
            return f"{self.at(x, _ATOM)}!", _POWER
        inside = ", ".join(map(self.at, args))
        if op == "log" and x.op == "/" and width(tex := self._flat(x)) <= _SHORT:
            inside = tex
        if op == "sqrt" and width(inside) > _WIDEST:
            return f"{bracketed(inside)}^{{1/2}}", _POWER
        if "%s" in function.tex:
            return function.tex % tuple(map(self.at, args)), _ATOM
        name = function.tex or rf"\mathrm{{{op}}}"  # GitHub refuses \operatorname
        return name + bracketed(inside), _ATOM

    def _operator(self, node: Node) -> str:
        """A sum, a mean, a call or the like, as `Node` writes it around our operands."""
        if node.op in AVERAGES:
            event = self.chain(Chain(node.args, tuple(node.label.split())))
            return (r"\mathbb{E}" if node.op == "E" else r"\Pr") + bracketed(event, "[]")
        if node.op in BINDERS:
            inner = replace(self, names={**self.names, node.label: ""})
            body = inner.at(node.args[0], _POWER if node.op == "prod" else _PRODUCT)
            parts = [body, *map(self._flat, node.args[1:])]
        else:
            parts = list(map(self.at, node.args))
        slots = {f"slot{i}": tex for i, tex in enumerate(parts)}
        frame = replace(node, args=tuple(Node("name", label=slot) for slot in slots))
        tex = latex_with(Chain((frame,), ()), slots)
        return tex if _TALL.search("".join(parts)) else re.sub(r"\\(left|right)(?=[()])", "", tex)


def _is_operator(node: Node) -> bool:
    """Whether it reaches as far to the right as it can."""
    return node.op in (*BINDERS, "diff") and node.op != "integral"


def _rebuilt(node: Node, args: list[Node]) -> Node:
    """Without the names that only programs use, and the ones that a substitution leaves behind."""
    match node.op, args:
        case "expm1", _:
            return Node("+", (Node("exp", tuple(args)), Node("neg", (_ONE,))))
        case "log1p", _:
            return Node("log", (Node("+", (_ONE, *args)),))
        case "*" | "/" | "^", [x, y] if y == _ONE or (x == _ONE and node.op != "/"):
            return y if node.op == "*" and x == _ONE else x
    return replace(node, args=tuple(args))
