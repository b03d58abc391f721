"""Sums, products, powers, variables and functions as authors type them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NoReturn, Self

from ..functions import FUNCTIONS
from ..parser_tree import CONSTANTS, Node
from .cleaning import NAMED, VAGUE
from .tokens import CLOSERS, Token, outermost, refusal, spelled, split
from .writing import GREEK

OPERATORS = (r"\sum", r"\prod", r"\int", r"\lim", r"\inf", r"\sup", r"\mathbb{E}", r"\mathbb{P}")

_BRACKETS = ("(", "[", r"\{")
_FENCES = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_NO_FACTOR = {"", "+", "-", "*", "/", ",", r"\wedge", r"\vee", r"\dots", *CLOSERS.values()}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "H", "phi", "varphi", "psi", "Psi", "ell", "zeta")
_ORDERS = ("O", "o", "Theta", "Omega", "omega", "O_tilde", r"\mathcal{O}")
_WORD = re.compile(r"[^\W\d_]\w*|\\text\{[^\W\d_]\w*\}")
_INDEX: dict[str, str] = {",": "_", "+": "_plus_", "-": "_minus_", "*": "ast"}
_CALLED = {"Gamma": "gamma", "Phi": "Phi"}
_BRACKET_IT = "add brackets, or write a product with \\cdot"


@dataclass
class Letters:
    """What the formulas of one statement show about their letters."""

    functions: Collection[str] = ()
    numbers: set[str] = field(default_factory=set)  # these stand somewhere without a bracket
    doubtful: set[str] = field(default_factory=set)  # these stand before a bracket


def number(digits: str) -> Node:
    """A leaf."""
    return Node("number", label=digits)


def bare(node: Node) -> Node:
    """A node without its outer brackets, which are nodes while a formula is read."""
    return bare(node.args[0]) if node.op == "(" else node


class Expressions:
    """Recursive descent over cleaned tokens. What is inside a bracket gets a reader of its own."""

    def __init__(self, tokens: Sequence[Token], names: Letters) -> None:
        self.tokens, self.names = [token for token in tokens if token != r"\quad"], names
        self.place = self.bars = 0

    def peek(self, ahead: int = 0) -> Token:
        place = self.place + ahead
        return self.tokens[place] if 0 <= place < len(self.tokens) else Token()

    def take(self, *words: str) -> Token:
        """Consume the next token if it is one of `words`, or if none is given."""
        token = self.peek() if not words or self.peek() in words else Token()
        self.place += bool(token)
        return token

    def fail(self, problem: str) -> NoReturn:
        raise refusal(problem, self.tokens, self.place)

    def unknown(self) -> NoReturn:
        token = self.peek()
        if token in VAGUE:
            self.fail(f"{token} is no exact comparison of numbers")
        if re.match(r"\\(math(bf|cal|scr|bb)|bm$|boldsymbol|vec$|\||[lr]Vert|langle|top$)", token):
            self.fail(f"{token} stands for no real number")
        if token.startswith(r"\text{") and "large" in token:
            self.fail("a claim for large values needs a threshold, which `eventually` finds")
        self.fail(f"cannot read {token[:40]}" if token else "a formula is missing")

    def read(self, tokens: Sequence[Token]) -> Node:
        """The formula that these tokens make up."""
        return self.over(tokens).whole() if tokens else self.fail("a formula is missing")

    def over(self, tokens: Sequence[Token]) -> Self:
        return type(self)(tokens, self.names)

    def whole(self) -> Node:
        parts, sign = [self.sum()], self.peek()
        while sign in (r"\wedge", r"\vee") and self.take(sign):
            parts.append(self.sum())
        if self.peek():
            self.unknown()
        if len(parts) > 1 and any(part.op in ("+", "neg") for part in parts):
            self.fail(f"a sum beside {sign} has two readings; add brackets")
        return Node("min" if sign == r"\wedge" else "max", tuple(parts)) if sign else parts[0]

    def enclosed(self) -> list[Token]:
        """Take a bracket or group, and give what is inside it."""
        rest = self.tokens[self.place :]
        end = next((place for place in outermost(rest) if place), 0)
        if not end or rest[end] != CLOSERS[rest[0]]:
            self.fail(f"this {rest[0]} has no {CLOSERS[rest[0]]}")
        self.place += end + 1
        return rest[1:end]

    def argument(self) -> list[Token]:
        return self.enclosed() if self.peek() == "{" else [self.take()]

    def script(self) -> list[Token]:
        """An argument, unless it is only the first digit of a number, as in x^10."""
        digits = self.peek() + self.peek(1)
        if digits[1:].isdigit() and digits.isdigit() and not self.peek().braced:
            self.fail(f"TeX takes only the {digits[0]} of {digits}; add braces")
        return self.argument()

    def scripts(self) -> dict[str, list[Token]]:
        found: dict[str, list[Token]] = {}
        while self.peek() not in found and (sign := self.take("_", "^")):
            found[sign] = self.argument()
        return found

    def listed(self) -> tuple[Node, ...]:
        return tuple(map(self.read, split(self.enclosed(), ",")[0]))

    def sum(self) -> Node:
        raise NotImplementedError  # How far a term reaches depends on the operators.

    def at_factor(self) -> bool:
        token = self.peek()
        is_prose = token.startswith(r"\text{") and not _WORD.fullmatch(token)
        return not (token in _NO_FACTOR or is_prose or (token == "|" and self.bars))

    def product(self) -> Node:
        start, left = self.place, self.factor()
        while (sign := self.take("*", "/")) or self.at_factor():
            if sign == "/":
                left = self.quotient(left, self.run())
            elif sign and self.take("-"):
                left = Node("*", (left, Node("neg", (self.factor(),))))
            elif not sign and self.peek() == "|" and self._may_close(start):
                self.fail(r"these bars pair in two ways; use \left| and \right|")
            else:
                left = Node("*", (left, self.factor()))
        return left

    def _may_close(self, start: int) -> bool:
        parts, bars = split(self.tokens[start : self.place], "|")
        return bool(bars) and parts[-1][:1] not in ([], ["^"])

    def quotient(self, top: Node, bottom: Node) -> Node:
        starts = [next(part.walk()).label for part in (top, bottom)]
        if starts == ["d", "d"] and top.op == bottom.op == "*":
            self.fail(r"this may be a derivative; write \frac{d}{dx} before a formula")
        return Node("/", (top, bottom))

    def run(self, function: str = "") -> Node:
        r"""A divisor, or what a function without brackets applies to: the 2c of a/2c or \log 2c."""
        first, node = self.peek(), self.factor()
        while not first.braced and first[0].isalnum() and self.at_factor():
            token = self.peek()
            is_letter = token.isidentifier() and (token, self.peek(1)) != ("e", "^")
            if token.spaced or not (is_letter or (token, node.op) == (r"\sqrt", "number")):
                break
            node = Node("*", (node, self.factor()))
        if self.at_factor() and not (function and self.peek() in (*NAMED, *OPERATORS)):
            self.fail(f"the reach of {function or '/'} has two readings; {_BRACKET_IT}")
        return node

    def factor(self) -> Node:
        node = self.atom()
        if self.take("!"):
            node = Node("factorial", (node,))
        if node.op == "(" and self.peek() in ("_", "^") and self.peek(1) == "+":
            self.place += 2
            node = Node("max", (node, number("0")))
        if self.take("^"):
            if self.peek() + self.peek(1) + self.peek(3) + self.peek(4) == "{()}":
                self.fail("this may be an index, a derivative or a power")
            power = self.atom() if self.peek() == r"\frac" else self.read(self.script())
            is_exp = node == Node("name", label="e")
            node = Node("exp", (power,)) if is_exp else Node("^", (node, power))
        if (base := node.args[0] if node.op == "^" else node).op == "name":
            self._note(base.label)
        return node

    def _note(self, name: str) -> None:
        """A letter before a bracket is a factor only if the statement shows it to be a number."""
        stem = name.partition("_")[0]
        if self.peek() not in ("(", "["):
            is_word = len(stem) > 1 and not GREEK.fullmatch(stem)  # as in \operatorname{sgn} x
            (self.names.doubtful if is_word and self.at_factor() else self.names.numbers).add(name)
            return
        rest = self.over(self.tokens[self.place :])
        inside = rest.enclosed()
        signs = split(inside, ("+", "-", "/", ","))[1]
        is_needed = signs or (rest.peek() in ("^", "!") and len(inside) > 1)
        if name in _ORDERS and name not in self.names.numbers:
            self.fail(f"{name}(...) hides a constant")
        if not is_needed or "," in signs or (stem in _FUNCTION_LETTERS and stem not in inside):
            self.fail(f"{name} may be a function or a factor; define it, or write \\cdot after it")
        if name not in CONSTANTS:
            self.names.doubtful.add(name)

    def atom(self) -> Node:
        token = self.peek()
        if token.isdigit() or token == ".":
            return self._number()
        if _WORD.fullmatch(token):
            return self._named()
        if token == "{":
            return self._group()
        if token in CLOSERS:
            node = self.read(inside := self.enclosed())
            is_idle = inside[-2:-1] == ["/"] or not {"+", "-", "(", "^"} & set(inside)
            if token in ("[", r"\{") and is_idle and self.peek() not in ("_", "^"):
                self.fail(f"{token} around one term may be a set or a part of a number")
            return Node(_FENCES.get(token, "("), (node,))
        if self.take("|"):
            self.bars += 1
            node = self.sum()
            self.bars -= 1
            if node.op == "abs":
                self.fail("a norm stands for no real number")
            return Node("abs", (node,)) if self.take("|") else self.fail("a | is never closed")
        if self.take(r"\frac", r"\binom"):
            top, bottom = self.read(self.argument()), self.read(self.argument())
            node = Node("binomial", (top, bottom))
            return Node("(", (self.quotient(top, bottom) if token == r"\frac" else node,))
        if self.take(r"\sqrt"):
            order = self.read(self.enclosed()) if self.peek() == "[" else None
            node = self.atom() if self.peek() == r"\frac" else self.read(self.script())
            root = order and Node("^", (node, Node("/", (number("1"), order))))
            if order and re.fullmatch(r"\d*[13579]", order.label) and node.op != "number":
                size = Node("^", (Node("abs", (node,)), Node("/", (number("1"), order))))
                root = Node("*", (Node("sign", (node,)), size))  # an odd root has either sign
            return Node("(", (root or Node("sqrt", (node,)),))
        if token in _ORDERS:
            self.fail("O(...) hides a constant")
        return self._function() if token in NAMED else self.unknown()

    def _number(self) -> Node:
        is_suffix = self.peek(-1).isidentifier() and self.peek(-2) not in ("^", "_", r"\frac")
        digits = self.take()
        if is_suffix and not (digits.blank or digits.spaced or self.peek() == "^"):
            self.fail(r"this may be a subscript or a factor; write _ or \cdot")
        while (token := self.peek()).isdigit() or token == "." or (token == "," and token.braced):
            following = "".join(self.peek(ahead) for ahead in range(4))
            if (token == "," and following != ",000") or (
                token.spaced and not following[:3].isdigit()
            ):
                self.fail("this may be one number or two")
            digits = digits.but(digits + self.take().strip(","))
        rest = self.tokens[self.place : self.place + 8]
        if re.match(r"[eE][+-]?\d", spelled(rest)):
            self.fail(r"e may be the constant or an exponent; write 2 \cdot 10^{-3} or 2e - 3")
        if re.match(r"\\frac(\d|\{\d+\})(\d|\{\d+\})", "".join(rest)):
            self.fail(r"this may be a mixed number; write + or \cdot")
        if not re.fullmatch(r"(0|[1-9]\d*)?(\.\d+)?", digits):
            self.fail(f"cannot read the number {digits[:20]}")
        return number(str(digits))

    def _group(self) -> Node:
        """Braces are not printed, so they must not change the meaning."""
        before, inside = self.peek(-1), self.enclosed()
        signs = set(split(inside, ("+", "-", "/"))[1])
        if self.peek() in ("^", "!"):
            reader = self.over(inside)
            node = reader.atom()
            node = Node("factorial", (node,)) if reader.take("!") else node
            is_plain = not reader.peek()
        else:
            node, adds = self.read(inside), bool(signs - {"/"})
            is_plain = not (signs and self.at_factor()) and not (
                adds and (before not in ("", "+") or self.peek() in ("*", "/"))
            )
        return node if is_plain else self.fail("braces are not printed; write brackets")

    def name(self) -> str:
        """A variable, with its subscript and its marks."""
        if not _WORD.fullmatch(self.peek()):
            self.fail("a variable is missing")
        name, start = self.take().removeprefix(r"\text{").removesuffix("}"), self.place
        if self.take("^") and self.argument() and self.peek() == "_":  # x^2_1 is x_1^2
            middle = self.place
            self.take()
            self.argument()
            tokens, end = self.tokens, self.place
            tokens[start:end] = tokens[middle:end] + tokens[start:middle]
        self.place = start
        marks = self._primes()
        if self.take("_"):
            index = "".join(_INDEX.get(x, x) for x in self.script())
            name += "_" + re.sub(r"\\text\{ ?|[\\{}]", "", index)
            if not re.fullmatch(r"\w+", name):
                self.fail("cannot read this subscript")
        marks += self._primes()
        if (self.peek(), self.peek(1)) == ("^", "*"):
            self.place += 2
            name += "_star"
        return name + marks

    def _primes(self) -> str:
        if (self.peek(), self.peek(1)) == ("^", r"\prime"):
            self.place += 2
            return "'"
        return "'" + self._primes() if self.take("'") else ""

    def _named(self) -> Node:
        ahead = spelled(self.tokens[self.place : self.place + 5])
        if word := re.match(r"(log|ln|exp|sqrt|sin|cos|tan|max|min)", ahead):
            self.fail(f"{word[0]} needs its backslash")
        name = self.name()
        if self.peek() == "(" and name.rstrip("'") in self.names.functions:
            return Node("call", self.listed(), name)
        if self.peek() == "(" and name in _CALLED:
            return Node(_CALLED[name], self.listed())
        return Node("name", label=name.replace("'", "_prime"))

    def _function(self) -> Node:
        command = self.take()
        name, scripts = NAMED[command], self.scripts()
        if scripts.get("^", [])[:1] in (["-"], ["("]):
            self.fail(f"this power of {command} may be an inverse or a repetition")
        if self.peek() in _BRACKETS:
            args = self.listed()
            is_raised = self.peek() == "^" and len(args) == 1 and name != "exp"
            if self.peek() == "!" or (is_raised and args[0].args):
                self.fail(f"this may apply to {command} or to its bracket; add brackets")
        else:
            args = (self._operand(command),)
        node = Node(name, args)
        if "_" in scripts:
            base = self.read(scripts["_"]) if name == "log" else self.fail(f"{command} has no base")
            short = "log" + base.label
            node = Node("(", (Node("/", (node, Node("log", (base,)))),))
            node = Node(short, args) if base.op == "number" and short in FUNCTIONS else node
        return Node("^", (node, self.read(scripts["^"]))) if "^" in scripts else node

    def _operand(self, command: str) -> Node:
        if self.peek() == "{":
            node = self.read(self.enclosed())
            if (
                node.op == "+"
                or self.peek() in ("^", "!")
                or (node.op != "(" and self.at_factor() and self.peek() not in NAMED)
            ):
                self.fail("braces are not printed; write brackets")
            return node
        is_braced, node = self.peek().braced, self.run(command)
        if self.peek() != "/" or is_braced:
            return node
        if node == number("1") and command in (r"\log", r"\ln") and self.take("/"):
            return Node("/", (node, self.run(command)))
        # Nobody means log(n/n), or a logarithm of a quotient of logarithms.
        below = (x for x in self.tokens[self.place + 1 :] if not x.isdigit() and x != r"\sqrt")
        if self.peek(1) not in NAMED and next(below, None) != node.label:
            self.fail(f"{command} a/b has two readings; write {command}(a)/b or {command}(a/b)")
        return node
