"""Sums, integrals, limits, extrema, derivatives and expectations, and how far each reaches."""

import re
from collections.abc import Callable, Sequence

from ..parser_tree import AVERAGES, BINDERS, COMPARISONS, Chain, Node
from ..swapping import swapped
from .arithmetic import OPERATORS, Expressions, Letters, bare, number
from .cleaning import RELATIONS
from .tokens import Token, split

Make = Callable[[Node], Node]

INFINITY = Node("infinity", label="inf")

_UPRIGHT = r"\mathrm{d}"
_DERIVATIVE = re.compile(r"\\frac(d|\\partial|\\mathrm\{d\})\{\1(?![-+])")
_HIGHER = re.compile(r"\\frac\{(d|\\partial|\\mathrm\{d\})\^(\d)\}\{\1\w+\^\2\}")
_COUNTERS = tuple("ijklmn")  # letters that are taken to count, so not to range over the reals
_JUMPS = ("floor", "ceil", "call", "P", "sum", "prod")
_FLIPPED = {">": "<", ">=": "<="}


def with_formula(node: Node, name: str, formula: Node) -> Node:
    """A node with a formula in place of a variable."""
    return swapped(Chain((node,), ()), {name: formula}).sides[0]


class Formulas(Expressions):
    """The whole notation of formulas."""

    def __init__(self, tokens: Sequence[Token], names: Letters) -> None:
        super().__init__(tokens, names)
        self.integrals = 0  # how many wait for their dx
        # The operators that end at a place, each with its body and how to make it with another.
        self.open: dict[int, list[tuple[Node, Node, Make]]] = {}

    def sum(self) -> Node:
        terms, ends = list[Node](), []
        while (sign := self.take("+", "-")) or not terms:
            terms.append(Node("neg", (self.product(),)) if sign == "-" else self.product())
            ends.append(self.place)
        for at in reversed(range(len(terms) - 1)):
            for operator in self.open.get(ends[at], ()):
                terms[at:] = self._reach(terms[at:], ends[at], *operator)
        if self.place in self.open and self.peek() in (r"\wedge", r"\vee"):
            self.fail("an operator may or may not reach past this sign; add brackets")
        return terms[0] if len(terms) == 1 else Node("+", tuple(terms))

    def _reach(self, terms: list[Node], end: int, node: Node, body: Node, make: Make) -> list[Node]:
        """Terms of which the first ends in an operator, which may take in the others."""
        uses = [at for at, term in enumerate(terms) if at and node.label in term.names()]
        is_extreme = node.op in ("inf", "sup", "limit")
        if not uses and (is_extreme or any(x.op in (*BINDERS, "diff") for x in terms[1].walk())):
            return terms
        if is_extreme and terms[0] is node:  # A constant term is the same inside and outside.
            return [make(Node("+", (body, *terms[1 : uses[-1] + 1]))), *terms[uses[-1] + 1 :]]
        self.place = end
        self.fail(f"the {node.op} may or may not reach past this sign; add brackets")

    def at_factor(self) -> bool:
        return super().at_factor() and not self._at_differential()

    def _at_differential(self) -> bool:
        """A plain d may be a variable, so it makes a dx only where the integrand can end."""
        if not self.integrals or self.peek() != "d" or not self.peek(1).isidentifier():
            return self.peek() == _UPRIGHT
        rest = self.over(self.tokens[self.place + 1 :])
        rest.name()
        ends = (*OPERATORS, *("d", _UPRIGHT) * (self.integrals > 1))
        return not rest.at_factor() or rest.peek() in ends

    def atom(self) -> Node:
        token, ahead = self.peek(), "".join(self.tokens[self.place : self.place + 14])
        if token == r"\partial" or _DERIVATIVE.match(ahead) or _HIGHER.match(ahead):
            return self._derivative()
        if token == r"\frac" and self.integrals:
            self._lower_differential()
        if token in (r"\mathbb{E}", r"\mathbb{P}") or self._at_plain_average():
            return self._average()
        if (token in (r"\max", r"\min") and self.peek(1) == "_") or token in (r"\sup", r"\inf"):
            return self._extreme()
        readers = {r"\sum": self._series, r"\prod": self._series, r"\int": self._integral}
        return {**readers, r"\lim": self._limit}.get(token, super().atom)()

    def _body(self, make: Make) -> Node:
        body = self.product()
        node = make(body)
        if body.op != "(" or self.peek(-1) not in (")", "]", r"\}"):
            self.open.setdefault(self.place, []).append((node, body, make))
        return node

    def end(self, tokens: Sequence[Token]) -> Node:
        """An end of a range, which may be infinite."""
        infinite = {r"\infty": INFINITY, r"+\infty": INFINITY}
        infinite[r"-\infty"] = Node("neg", (INFINITY,))
        return infinite.get("".join(tokens)) or self.read(tokens)

    def comparison(self, tokens: Sequence[Token]) -> Chain:
        """A chain, in which x \\in (a, b] has become a < x <= b."""
        parts, signs = split(tokens, RELATIONS)
        if signs == [r"\in"] and parts[1][:1] in (["("], ["["]) and parts[1][-1] in (")", "]"):
            opener, *inside, closer = parts[1]
            if len(ends := split(inside, ",")[0]) == 2:
                sides = (self.end(ends[0]), self.read(parts[0]), self.end(ends[1]))
                return Chain(sides, tuple("<" + "=" * (x in "[]") for x in (opener, closer)))
        relations = tuple("==" if sign == ":=" else str(sign) for sign in signs)
        reader = self.over(tokens)
        if not set(relations) <= set(COMPARISONS):
            reader.place = reader.tokens.index(next(x for x in signs if x[0] == "\\"))
            reader.fail(r"this is no comparison of numbers, such as \le or \in (a, b)")
        if {"<", ">"} <= {sign[0] for sign in relations}:
            reader.fail("a chain has both < and >; put a comma between two relations")
        if any(split(part, (r"\wedge", r"\vee"))[1] for part in parts[1:-1]):
            reader.fail(r"\wedge or \vee may join numbers or relations; add brackets")
        return Chain(tuple(map(self.end, parts)), relations)

    def _range(self, below: list[Token], above: Node | None) -> tuple[str, list[Node], list[bool]]:
        """The variable under an operator, its two ends, and whether each is closed."""
        if below[1:] == [r"\in", r"\mathbb{R}"]:
            return below[0], [Node("neg", (INFINITY,)), INFINITY], [False, False]
        chain = self.comparison(below)
        sides, signs = list(chain.sides), list(chain.relations)
        if signs in (["=="], [">="], [">"]) and (above or signs != ["=="]):
            sides = [sides[1], sides[0], above or INFINITY]
            signs = [_FLIPPED.get(signs[0], "<="), "<=" if above else "<"]
        elif above:
            self.fail("this operator has two upper ends")
        if len(sides) != 3 or sides[1].op != "name" or {sign[0] for sign in signs} != {"<"}:
            self.fail("this operator needs its variable and both ends of its range")
        return sides[1].label, sides[::2], [sign == "<=" for sign in signs]

    def _series(self) -> Node:
        op, scripts = self.take()[1:], self.scripts()
        above = self.end(scripts["^"]) if "^" in scripts else None
        index, ends, closed = self._range(scripts.get("_") or [Token("k")], above)
        for at, (inward, rounded) in enumerate([("1", "floor"), ("-1", "ceil")]):
            end = ends[at]
            if not closed[at] and INFINITY not in end.walk():
                whole = end if end.label.isdigit() else Node(rounded, (end,))
                ends[at] = Node("+", (whole, number(inward)))

        def make(body: Node) -> Node:
            if op == "prod" and body.op in ("*", "/") and index not in body.args[1].names():
                self.fail("the last factor may be inside the product or outside; add brackets")
            return Node(op, (body, *ends), index)

        return self._body(make)

    def _extreme(self) -> Node:
        command, below = self.take(), self.scripts().get("_") or [Token("x")]
        x, ends, closed = self._range(below, None)
        counters = (*_COUNTERS, *"dst" * (command in (r"\max", r"\min")))
        if x in counters and r"\in" not in below:
            self.fail(rf"{x} may be an integer or real; write {x} \in (a, b) if it is real")

        def make(body: Node) -> Node:
            # The plain notation has open ranges, which give the same for a continuous body.
            for part in body.walk() if any(closed) else ():
                is_power = part.op == "^" and x in part.args[1].names()
                if part.op in _JUMPS or (is_power and part.args[0].names()):
                    self.fail("this formula may jump at a closed end; give an open range")
            return Node("sup" if command in (r"\sup", r"\max") else "inf", (body, *ends), x)

        return self._body(make)

    def _limit(self) -> Node:
        self.take()
        parts = split(self.scripts().get("_", []), [r"\to"])[0]
        if len(parts) != 2 and "".join(parts[0]) not in _COUNTERS:
            self.fail(r"a limit needs its variable and its point, as in x \to 0")
        x, target = self.over(parts[0]).name(), parts[1] if parts[1:] else [Token(r"\infty")]
        side = target[-1] if target[-2:] in (["^", "+"], ["^", "-"]) else ""
        point = self.end(target[:-2] if side else target)

        step = Node("/", (number("-1" if side == "-" else "1"), Node("name", label=x)))
        near = step if point == number("0") else Node("+", (point, step))

        def make(body: Node) -> Node:
            for part in body.walk() if x in _COUNTERS else ():
                waves = part.op in ("sin", "cos", "tan", "floor", "ceil") and x in part.names()
                if waves or (part.op == "^" and bare(part.args[0]).op == "neg"):
                    self.fail(f"a limit is over real values, which may not be meant for {x}")
            return Node(
                "limit", (with_formula(body, x, near), INFINITY) if side else (body, point), x
            )

        return self._body(make)

    def _integral(self) -> Node:
        self.take()
        scripts = self.scripts()
        if scripts == {"_": [r"\mathbb{R}"]}:
            scripts = {"_": [Token(r"-\infty")], "^": [Token(r"\infty")]}
        if len(scripts) < 2:
            self.fail("an integral needs both of its ends")
        ends = [self.end(scripts[sign]) for sign in "_^"]
        self.integrals += 1
        body = number("1") if self._at_differential() else self.sum()
        if not self._at_differential():
            self.fail("an integral must end with its dx")
        self.take()
        self.integrals -= 1
        node = Node("integral", (body, *ends), self.name())
        if self.at_factor() and node.label in self.tokens[self.place :] and body == number("1"):
            self.fail("an integral must end with its dx")
        return node

    def _lower_differential(self) -> None:
        r"""Turn \frac{f dx}{g} into \frac{f}{g} dx."""
        rest = self.over(self.tokens[self.place + 1 :])
        top, bottom = rest.argument(), rest.argument()
        if top[-2:-1] in (["d"], [_UPRIGHT]) and top[-1].isidentifier() and not rest.at_factor():
            parts = ("{", *(top[:-2] or "1"), "}", "{", *bottom, "}", *top[-2:])
            moved = [x if isinstance(x, Token) else Token(x) for x in parts]
            self.tokens[self.place + 1 : self.place + 1 + rest.place] = moved

    def _derivative(self) -> Node:
        if self.take(r"\partial"):
            scripts = self.scripts()
            below, order = scripts.get("_", []), "".join(scripts.get("^", "1"))
        else:
            self.take()
            top, below = self.argument(), self.argument()[1:]
            below, order = (below[:-2], top[-1]) if len(top) > 1 else (below, "1")
        x = self.read(below) if below else INFINITY
        if x.op != "name" or not re.fullmatch("[1-9]", order):
            self.fail(r"write a derivative as \frac{d}{dx} or \partial_x before a formula")

        def make(body: Node) -> Node:
            if body.op in ("*", "/") and (is_bracket or "*" in self.tokens[start : self.place]):
                self.fail("the reach of this derivative has two readings; add brackets")
            for _ in range(int(order)):
                body = Node("diff", (body,), x.label)
            return body

        start, is_bracket = self.place, self.peek() in ("(", "[", r"\{")
        return self._body(make)

    def _at_plain_average(self) -> bool:
        if self.peek() not in AVERAGES or self.peek(1) not in ("(", "[", r"\{"):
            return False
        inside = self.over(self.tokens[self.place + 1 :]).enclosed()
        return bool(split(inside, RELATIONS)[1]) if self.peek() == "P" else self.peek(1) == "["

    def _average(self) -> Node:
        op, is_bracket = self.take().strip("}")[-1], self.peek() in ("(", "[", r"\{")
        if op == "P":
            event = self.comparison(self.enclosed()) if is_bracket else self.unknown()
            if not event.relations:
                self.fail("a probability needs a comparison")
            return Node("P", event.sides, " ".join(event.relations))
        if is_bracket:
            is_round, body = self.peek() == "(", self.read(self.enclosed())
            if self.peek() == "^" and (body.op == "+" or (is_round and body.args)):
                self.fail("this power may be inside the expectation or outside; add brackets")
            return Node("E", (body,))
        body = self.factor()
        while self.at_factor() and self.peek() not in OPERATORS:
            body = Node("*", (body, self.factor()))
        self.open.setdefault(self.place, [])
        return Node("E", (body,))
