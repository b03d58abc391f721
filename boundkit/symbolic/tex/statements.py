"""A claim and its conditions in LaTeX, as the plain text that the parser and the checker read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ..parser_tree import AVERAGES, BINDERS, CONSTANTS, MAX_LENGTH, Chain, Node
from ..sharing import bearing_on, defined_name
from .arithmetic import Letters, bare, number
from .clauses import Clause, claims, conditions
from .cleaning import prose
from .operators import Formulas, with_formula
from .ranges import Reading, add_condition
from .tokens import Token, refusal, split, tokenize

_ESCAPED = re.compile(r"[\a\b\f\v]|\t(heta|au|imes|ext|frac|an|ilde|o\b)|\r(ight|ho)|\n(u|eq?)\b")


def math_tokens(text: str) -> list[Token]:
    """The cleaned tokens of a text with formulas between $ signs."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula is longer than the limit of {MAX_LENGTH} characters")
    if _ESCAPED.search(text):
        raise InputError('a backslash has become a control character; in Python, write r"$...$"')
    if "%" in text:
        raise InputError("a % starts a comment in LaTeX, so it cannot stand in a formula")
    with shallow():
        return list(prose(tokenize(text)))


@contextmanager
def shallow() -> Iterator[None]:
    """Refuse a formula that is nested too deeply to read."""
    try:
        yield
    except RecursionError:
        raise InputError("the formula is nested past the limit of 100 levels") from None


def _plain(node: Node) -> Node:
    return replace(node := bare(node), args=tuple(map(_plain, node.args)))


def _head(tokens: Sequence[Token]) -> str:
    """The f of f(x, y), if that is all."""
    reader = Formulas(tokens, Letters())
    if not re.fullmatch(r"[^\W\d][\w{}\\]*\([^\W\d]\w*(,[^\W\d]\w*)*\)", "".join(tokens)):
        return ""
    name = reader.name()
    return name if reader.peek() == "(" and name not in ("Gamma", "Phi") else ""


def read(claim: Sequence[Token], given: Sequence[Clause], names: Letters) -> Reading:
    """The claim, if there is one, and then the conditions."""
    found = Reading()
    with shallow():
        sides = (split(clause[-1], ("==", ":="))[0] for clause in given)
        heads = {_head(parts[0]) for parts in sides if len(parts) == 2}
        reader = Formulas([], names := replace(names, functions={*names.functions, *heads}))
        if claim:
            found.chains.append(reader.comparison(claim))
            if not found.chains[0].relations:
                raise refusal("expected a comparison such as \\le", claim, len(claim))
        for clause in given:
            add_condition(reader, clause, found)
        links = {link for chain in found.chains[bool(claim) :] for link in chain.links()}
        for n in found.naturals:  # They start at 1, unless a condition says that they start at 0.
            if not {(n, ">=", number("0")), (number("0"), "<=", n)} & links:
                found.chains.append(Chain((n, number("1")), (">=",)))
        found.chains = [replace(c, sides=tuple(map(_plain, c.sides))) for c in found.chains]
        ops = {node.op.title() for c in found.chains for side in c.sides for node in side.walk()}
    for name in {"Gamma", "Phi"} & ops & names.numbers:
        raise InputError(f"{name} stands both for a function and for a variable")
    # Nobody states a range for a constant, as in 0 < e, or defines it.
    idle = [x.label for a, _, b in links if not Chain((a, b), ()).names() for x in (a, b)]
    defined = [a.label for a, sign, _ in links if sign in ("==", "~")]
    for name in {*idle, *defined, *found.integers, *found.reals} & {*CONSTANTS}:
        raise InputError(f"{name} is the constant, so give the variable another letter")
    if doubtful := names.doubtful - names.numbers:
        name = min(doubtful)
        raise InputError(
            f"{name} may be a function or a factor; define it, give it a range, or write \\cdot"
        )
    return found


def written_out(claim: Chain, given: Sequence[Chain]) -> Chain:
    r"""The claim with the formula of a_k in place of a_k under \sum_k, and likewise elsewhere."""
    ties = (c.sides for c in given if c.relations == ("==",) and c.sides[0].op == "name")
    formulas = {name.label: formula for name, formula in ties}
    fixed = {*claim.names(), *formulas}

    def visit(node: Node) -> Node:
        node, x = replace(node, args=tuple(map(visit, node.args))), node.label
        if (node.op in BINDERS and x not in fixed) or (node.op == "diff" and x not in formulas):
            body, *ends = node.args
            for name, formula in formulas.items():
                if x in formula.names():
                    body = with_formula(body, name, formula)
            return replace(node, args=(body, *ends))
        return node

    return replace(claim, sides=tuple(map(visit, claim.sides)))


def _check_epsilons(
    chains: Sequence[Chain], claim: Sequence[Token], given: Sequence[Clause]
) -> None:
    tokens = (x for part in (claim, *(part for clause in given for part in clause)) for x in part)
    spellings = {x.variant for x in tokens if x.startswith("epsilon")}
    if len(spellings) > 1 and any("epsilon" in chain.text() for chain in chains):
        raise InputError(r"\epsilon and \varepsilon may be one letter or two; use only one of them")


def check_letters(chains: Sequence[Chain], ranged: set[str], random: Iterable[str]) -> None:
    """Refuse a letter that the plain notation would take for something else than is meant."""
    nodes = [node for chain in chains for side in chain.sides for node in side.walk()]
    free = {name for chain in chains for name in chain.names()}
    if "i" in free - ranged:
        raise InputError("i may be the imaginary unit or an index; give it a range")
    binders = [node for node in nodes if node.op in (*BINDERS, "diff")]
    for chain in chains[1:]:
        head, formula = chain.sides[0], chain.sides[-1]
        is_built_in = head.op in ("gamma", "Phi") and chain.relations == ("==",)
        if is_built_in and head.args[0].label in formula.names():
            raise InputError(f"{head.op.title()} is built in, so give yours another letter")
        if head.op == "call":
            binders += [Node("diff", chain.sides, x.label) for x in head.args]
    defined = set(map(defined_name, chains[1:]))
    for name in sorted(free):
        stem, *marks = name.split("_")
        letters = {*marks, *(x for mark in marks if len(mark) < 3 for x in mark)}
        is_bound = any(name in node.names() and node.label in letters for node in binders)
        # What is said of x_n may be meant for x_1 too.
        others = {x for x in free - {name} if x.startswith(f"{stem}_")}
        is_general = name in ranged and (others - ranged or (others and name in defined))
        if is_bound or (letters & free and is_general):
            raise InputError(f"{name} is a term of a sequence, and no variable")
    for node in nodes:
        if node.op in AVERAGES and not set(node.names()) & set(random):
            raise InputError(rf"nothing in {node.text()[:60]} has a law, such as X \sim N(0, 1)")
        unknown = set(node.names()) - {*random, *ranged} if node.op in AVERAGES else set()
        if capitals := sorted(name for name in unknown if name[0].isupper()):
            raise InputError(f"{capitals[0]} may be random; give it a law or a range")
        if node.op == "diff" and node.label not in node.args[0].names():
            raise InputError(f"{node.args[0].text()[:60]} does not show its {node.label}")


def as_text(
    sources: Sequence[Any], defined: Iterable[str], mark: re.Pattern[str]
) -> tuple[list[Any], list[str]]:
    """A claim and its conditions with plain text in place of LaTeX, and the integers it names."""
    claim, given, others = list[Token](), list[Clause](), list[Any]()
    for place, source in enumerate(sources):
        if not isinstance(source, str) or not mark.search(source):
            others.append(source)
        elif place:
            given += conditions(math_tokens(source))
        else:
            (claim, premises, beside), *more = claims(math_tokens(source))
            given = premises + beside
            if more:
                raise InputError("this states several claims; give one at a time")
            if ":=" in claim:
                raise refusal("a definition is a condition, and no claim", claim)
    plain = " , ".join(map(str, others))
    names = Letters(set(defined), set(re.findall(r"[^\W\d]\w*\b(?!\s*\()", plain)))
    reading = read(claim, given, names)
    chains = reading.chains if claim else [Chain((number("0"),), ()), *reading.chains]
    ranged = {*reading.integers, *reading.reals, *(x for c in chains[1:] for x in c.names())}
    ranged |= set(re.findall(r"\w+", " ".join(map(str, others[not claim :]))))
    random = [chain.sides[0].label for chain in chains if chain.is_declaration]
    with shallow():
        chains[0] = written_out(chains[0], chains[1:])
        check_letters(chains, ranged, [*random, *re.findall(r"(\w+)\s*[~∼]", plain)])
        _check_epsilons(chains, claim, given)
        texts = [chain.text() for chain in chains]
    return [texts[0] if claim else others.pop(0), *texts[1:], *others], reading.integers


def read_step(
    claim: Sequence[Token], premises: Sequence[Clause], given: Sequence[Clause]
) -> tuple[Reading, Reading]:
    """A claim with the premises and conditions that bear on it, and all of `given` by itself."""
    letters = Letters()
    step, ranges = read(claim, [*premises, *given], letters), read([], given, letters)
    first, *rest = step.chains
    with shallow():
        first = written_out(first, rest)
        kept: Sequence[Chain] = rest
        for _ in range(2):  # An idle definition may have been the only tie to a name.
            kept = bearing_on([first], kept, step.integers)
        chains = [first, *kept, *(c for c in rest if not (c.names() or c.is_declaration))]
        ranged = {*step.integers, *step.reals, *(x for chain in kept for x in chain.names())}
        check_letters(chains, ranged, [c.sides[0].label for c in kept if c.is_declaration])
    _check_epsilons(chains, claim, [*premises, *given])
    integers = [x for x in step.integers if any(x in chain.names() for chain in chains)]
    return Reading(chains, integers), ranges


def added(given: Sequence[Clause], more: Sequence[Clause]) -> list[Chain]:
    """What further conditions say, where the earlier ones give their letters a meaning."""
    if not more:
        return []
    before, after = (Counter(read([], x, Letters()).chains) for x in (given, [*given, *more]))
    return list(after - before)


def read_formula(text: str) -> Chain:
    """What stands between $ signs in prose: a formula, or a chain of comparisons."""
    tokens = math_tokens(f"${text.strip('$')}$")
    called = re.findall(r"(\w+)\(\w+(?:,\w+)*\)", "".join(tokens))
    with shallow():
        chain = Formulas(tokens, Letters({*called} - {"Gamma", "Phi"})).comparison(tokens)
        return replace(chain, sides=tuple(map(_plain, chain.sides)))
