"""A certificate, and its form as plain data: see docs/certificates.md.

The data mirror the classes, field by field. A term or a step is a place in a table, whose entries
refer only to earlier ones. Reading builds each term afresh, and executes nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, is_dataclass
from functools import cache
from inspect import Parameter, signature
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from flint import fmpq, fmpz

from ..errors import InputError, quoted
from ..symbolic.functions import FUNCTIONS
from .algebra.functions import apply, psi
from .algebra.operators import OPERATORS, Operator, bind
from .algebra.terms import PI, Term, number, product, total, variable
from .budget import BASE_BITS, OutOfTimeError, StuckError, budget, tick
from .goals import RELATIONS, Box, Condition, Span, Step
from .rules.premises import RULES, require_constant

FORMAT, VERSION = "boundkit certificate", 1
MAX_VALUES = 500_000  # numbers, texts, lists and objects
MAX_DIGITS = 200_000
MAX_TERM_DEPTH, MAX_TERM_SIZE = 250, 100_000
MAX_OPERANDS, MAX_NAMES = 10_000, 100
MAX_SMALL = 40  # an order, a shift or a length
MIN_BITS, MAX_BITS = 53, 1 << 14
MAX_READING = 1  # in units of work

_RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")
_NAME = re.compile(r"#?\w+'*")
_BOUND = re.compile(r"@[0-9]{1,3}")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PLAIN = {str: "a text", int: "a whole number", bool: "true or false"}


class TooLargeError(InputError):
    """A certificate is past a stated limit."""


@dataclass(frozen=True)
class Certificate:
    """A statement as text, and the evidence for its status."""

    status: Literal["proved", "refuted"]
    claim: str
    where: tuple[str, ...] = ()
    integer: tuple[str, ...] = ()
    fixed: bool = False  # whether the last condition gives a variable its value
    by_limits: bool = False  # whether a derivative that may meet a kink is read as a limit
    throughout: Span | None = None  # the values of a variable, for each of which it is refuted
    point: dict[str, Term] | None = None
    premises: tuple[Step, ...] = ()
    bits: int = BASE_BITS


@cache
def _layout(kind: Any) -> dict[str, tuple[Any, Any]]:
    """The type and the default of each field of a class, or of the witness of a rule."""
    hints, parameters = get_type_hints(kind), signature(kind).parameters
    names = list(parameters)[0 if is_dataclass(kind) else 2 :]
    return {name: (hints[name], parameters[name].default) for name in names}


def write(certificate: Certificate) -> dict[str, Any]:
    """The certificate as data that `json.dumps` accepts. Defaults are left out."""
    terms: list[Any] = []
    steps: list[Any] = []
    places: dict[Term | Step, int] = {}

    def plain(x: Any) -> Any:
        if isinstance(x, Term | Step):
            if x not in places:
                for part in x.parts if isinstance(x, Term) else ():  # so that nothing recurses far
                    if part not in places:
                        plain(part)
                table, entry = (terms, term(x)) if isinstance(x, Term) else (steps, record(x))
                places[x] = len(table)
                table.append(entry)
            return places[x]
        if x is None or isinstance(x, str | int):
            return x
        if isinstance(x, fmpq):
            return str(x)
        if isinstance(x, dict):
            return {key: plain(item) for key, item in x.items()}
        if isinstance(x, frozenset):
            return sorted(x)
        if isinstance(x, Box | tuple):
            return [plain(item) for item in (x.ranges if isinstance(x, Box) else x)]
        return record(x)

    def record(x: Any) -> dict[str, Any]:
        found = (
            (key, getattr(x, key), default) for key, (_, default) in _layout(x.__class__).items()
        )
        return {key: plain(item) for key, item, default in found if item != default}

    def term(x: Term) -> list[Any]:
        if isinstance(x, Operator):
            ends = [plain(end) if isinstance(end, Term) else str(end) for end in x.ends]
            return [x.op, x.bound, plain(x.body), *ends]
        if x.op in ("add", "mul"):
            pairs = x.summands() if x.op == "add" else x.factors()
            return [x.op, *([plain(arg), str(q)] for arg, q in pairs)]
        own: dict[str, Any] = {"num": [str(x.value)], "var": [x.label], "psi": [int(x.value.p)]}
        return [x.op, *own.get(x.op, []), *map(plain, x.args)]

    head = {"format": FORMAT, "version": VERSION, **record(certificate)}
    return {**head, "terms": terms, "steps": steps}


def read(data: object) -> tuple[Certificate, list[Step]]:
    """A certificate and all its steps, in order."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'this is no certificate: it lacks "format": "{FORMAT}"')
    if (version := data.get("version")) != VERSION or type(version) is not int:
        raise InputError(f"the certificate has version {quoted(version)}; this reads {VERSION}")
    reader = _Tables()
    try:
        with budget(work=MAX_READING):
            for entry in reader.entries(data, "term"):
                reader.terms.append(reader.term(entry))
            for entry in reader.entries(data, "step"):
                reader.steps.append(reader.record(Step, entry))
            reader.place, own = "its head", ("format", "version", "terms", "steps")
            head = {key: item for key, item in data.items() if key not in own}
            return reader.record(Certificate, head), reader.steps
    except OutOfTimeError:
        tick()  # the caller's own budget may be what ran out
        raise TooLargeError(f"reading a certificate may take {MAX_READING} unit of work") from None
    except StuckError as error:
        why = str(error) or "it is undefined, or its numbers are too large"
        raise InputError(f"the certificate is malformed in {reader.place}: {why}") from None


class _Tables:
    """Reads values by their types, and keeps the terms and steps that later ones refer to."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.steps: list[Step] = []
        self.depths: dict[Term, int] = {}
        self.count, self.place = 0, "its head"

    def entries(self, data: dict[str, Any], what: str) -> Iterator[Any]:
        self.place = f"its {what}s"
        table = data.get(f"{what}s", [])
        self.expect(type(table) is list, "a list", table)
        for place, entry in enumerate(table):
            self.place = f"{what} {place}"
            yield entry

    def expect(self, holds: object, what: str, x: object) -> None:
        if not holds:
            found = quoted(x, 30) if isinstance(x, str | int | float | None) else type(x).__name__
            raise StuckError(f"expected {what}, not {found}")

    def value(self, kind: Any, x: Any) -> Any:
        self.count += 1
        if self.count + (len(x) if type(x) is list else 0) > MAX_VALUES:
            raise TooLargeError(f"the certificate has more than the limit of {MAX_VALUES:,} values")
        if kind is Term or kind is Step:
            table = self.terms if kind is Term else self.steps
            what = f"the place of an earlier {kind.__name__.lower()}"
            self.expect(type(x) is int and 0 <= x < len(table), what, x)
            return table[x]
        if kind in _PLAIN:
            self.expect(type(x) is kind, _PLAIN[kind], x)
            tick(len(x) if kind is str else 0)
            self.expect(kind is not str or not _SURROGATE.search(x), "a text in Unicode", x)
            return x
        if kind is fmpq:
            self.expect(type(x) is str and _RATIONAL.fullmatch(x), 'a rational such as "-3/4"', x)
            if len(x) > MAX_DIGITS:
                raise TooLargeError(f"a number has more than the limit of {MAX_DIGITS:,} digits")
            tick(1 + len(x))
            return fmpq(*map(fmpz, x.split("/")))
        if kind is Box:
            spans = self.value(tuple[Span, ...], x)
            self.expect(len(spans) <= MAX_NAMES, f"at most {MAX_NAMES} variables", len(spans))
            return Box(spans)
        return self.record(kind, x) if is_dataclass(kind) else self.compound(kind, x)

    def compound(self, kind: Any, x: Any) -> Any:
        origin, inner = get_origin(kind), get_args(kind)
        if origin is Literal:
            self.expect(type(x) is type(inner[0]) and x in inner, " or ".join(map(str, inner)), x)
            return x
        if origin in (Union, UnionType):  # something, or None
            return None if x is None else self.value(inner[0], x)
        if origin is dict:
            self.expect(type(x) is dict, "an object", x)
            return {self.value(str, key): self.value(inner[1], item) for key, item in x.items()}
        self.expect(type(x) is list, "a list", x)
        if origin is frozenset:
            return frozenset(self.value(Literal[-1, 0, 1], item) for item in x)
        if inner[-1] is ...:
            return tuple(self.value(inner[0], item) for item in x)
        self.expect(len(x) == len(inner), f"a list of {len(inner)}", len(x))
        return tuple(map(self.value, inner, x))

    def fields(self, kind: Any, x: Any) -> dict[str, Any]:
        self.expect(type(x) is dict, "an object", x)
        layout, found = _layout(kind), dict[str, Any]()
        for key in x:
            self.expect(key in layout, f"one of the keys {', '.join(layout) or '(none)'}", key)
        for key, (inner, default) in layout.items():
            if kind is Step and key == "witness":
                self.expect(found["rule"] in RULES, "the name of a rule", found["rule"])
                found[key] = self.fields(RULES[found["rule"]], x.get(key, {}))
                sizes = [abs(n) for n in found[key].values() if type(n) is int]
                self.expect(max(sizes, default=0) <= MAX_SMALL, f"at most {MAX_SMALL}", "more")
            elif key in x:
                found[key] = self.value(inner, x[key])
            elif default is Parameter.empty:
                raise StuckError(f"the key {key} is missing")
        return found

    def record(self, kind: Any, x: Any) -> Any:
        found = kind(**self.fields(kind, x))
        if kind in (Step, Certificate) and not MIN_BITS <= found.bits <= MAX_BITS:
            raise StuckError(f"bits must be {MIN_BITS} to {MAX_BITS}")
        if kind is Condition:
            self.expect(found.signs in RELATIONS, "the signs of >, >=, != or ==", "others")
        if kind is Span:
            self.expect(_NAME.fullmatch(found.name), "a name", found.name)
            for end in filter(None, (found.low, found.high)):
                require_constant(end)
        return found

    def term(self, entry: Any) -> Term:
        self.expect(type(entry) is list and entry, "a list that starts with an operation", entry)
        op, rest = self.value(str, entry[0]), entry[1:]
        if op == "num":
            found = number(*self.value(tuple[fmpq], rest))
        elif op == "var":
            [name] = self.value(tuple[str], rest)
            self.expect(_NAME.fullmatch(name) or _BOUND.fullmatch(name), "a name", name)
            found = variable(name)
        elif op in ("add", "mul"):
            self.expect(len(rest) <= MAX_OPERANDS, f"at most {MAX_OPERANDS:,} operands", len(rest))
            pairs = self.value(tuple[tuple[Term, fmpq], ...], rest)
            found = total(pairs) if op == "add" else product(pairs)
        elif op in OPERATORS:
            self.expect(len(rest) == 2 + OPERATORS[op], f"{OPERATORS[op]} ends", len(rest) - 2)
            name, body = self.value(tuple[str, Term], rest[:2])
            ends = [float(x) if x in ("inf", "-inf") else self.value(Term, x) for x in rest[2:]]
            found = bind(op, name, body, *ends)
        elif op == "psi":
            order, u = self.value(tuple[int, Term], rest)
            self.expect(-1 <= order <= MAX_SMALL, f"an order from -1 to {MAX_SMALL}", order)
            found = psi(u, order)
        else:
            self.expect(op in FUNCTIONS or op in ("pi", "pow"), "an operation", op)
            is_binary = op == "pow" or (op != "pi" and FUNCTIONS[op].variadic)
            count = 0 if op == "pi" else 2 if is_binary else FUNCTIONS[op].arity
            self.expect(len(rest) == count, f"{count} operands", len(rest))
            found = apply(op, self.value(tuple[Term, ...], rest)) if count else PI
        self.expect(len(found.names) <= MAX_NAMES, f"at most {MAX_NAMES} variables", "more")
        if found.size > MAX_TERM_SIZE or self.depth(found) > MAX_TERM_DEPTH:
            raise TooLargeError(
                f"{self.place} of the certificate is past the limit of {MAX_TERM_DEPTH} levels "
                f"or {MAX_TERM_SIZE:,} parts"
            )
        return found

    def depth(self, term: Term) -> int:
        if term not in self.depths:
            inner = (term.body, *term.ends) if isinstance(term, Operator) else term.args
            terms = [x for x in inner if isinstance(x, Term)]
            self.depths[term] = 1 + max(map(self.depth, terms), default=0)
        return self.depths[term]
