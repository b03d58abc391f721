"""What each name of a statement stands for. A name that could be read in two ways is refused."""

from collections.abc import Iterator

from ..errors import InputError, quoted
from .parser_tree import AVERAGES, BINDERS, CONSTANTS, Node, Statement


def _definitions(statement: Statement) -> dict[str, set[str]]:
    """Each name that a condition defines, and the names that it depends on directly."""
    needs: dict[str, set[str]] = {}
    for chain in statement.conditions:
        head, body = chain.sides[0], chain.sides[-1]
        if chain.is_declaration or (chain.relations == ("==",) and head.op == "name"):
            own = {arg.label for arg in head.args}
            needs.setdefault(head.label, set()).update(set(_used(body)) - own)
    return needs


def _used(node: Node) -> Iterator[str]:
    yield from node.names()
    yield from (part.label.rstrip("'") for part in node.walk() if part.op == "call")


def _reached(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    found: set[str] = set()
    while new := {inner for name in names | found for inner in needs.get(name, ())} - found:
        found |= new
    return found


def _check_bound(bound: set[str], body: Node, role: str, needs: dict[str, set[str]]) -> None:
    """A name that is defined by a bound one could move with it, or stay fixed."""
    for other in sorted(set(_used(body)) - bound):
        for name in sorted(bound & _reached({other}, needs)):
            raise InputError(
                f"{other} depends on {name}, {role}. Write its formula in its place, "
                f"make {name} an argument of a function, or rename one {name}"
            )


def _check_node(node: Node, statement: Statement, needs: dict[str, set[str]]) -> None:
    if node.op in BINDERS or node.op == "diff":
        name = node.label
        if name in CONSTANTS or name in statement.laws:
            raise InputError(f"{node.op} cannot run over {name}, which has a meaning already")
        _check_bound({name}, node.args[0], f"over which {node.op} runs", needs)
    elif node.op in AVERAGES:
        used = set(_used(node)) - set(CONSTANTS)
        if used and not (used | _reached(used, needs)) & set(statement.laws):
            raise InputError(
                f"nothing in {quoted(node.text())} is random: "
                "give a variable its law in a condition, such as X ~ norm(0, 1)"
            )
    elif node.op == "call":
        head, _ = statement.functions[node.label.rstrip("'")].sides
        if len(node.args) != len(head.args):
            raise InputError(f"{quoted(node.text())} does not match the definition {head.text()}")
        if len(node.args) > 1 and node.label != head.label:
            raise InputError(f"{node.label} is ambiguous for a function of several arguments")


def outside_averages(node: Node) -> Iterator[str]:
    """The names in a formula, but for those inside E or P."""
    if node.op not in AVERAGES:
        yield from [node.label] * (node.op == "name")
        for arg in node.args:
            yield from outside_averages(arg)


def check_scopes(statement: Statement) -> None:
    """Refuse a definition that is repeated or circular, and a random variable outside E and P."""
    needs = _definitions(statement)
    heads = [chain.sides[0].label for chain in statement.conditions if chain.is_declaration]
    for name in heads:
        if heads.count(name) > 1 or name in CONSTANTS:
            raise InputError(f"{name} is defined twice")
        if name in _reached({name}, {other: needs[other] for other in heads}):
            raise InputError(f"{name} is defined by itself")
        if name in statement.functions and name in statement.variables:
            raise InputError(f"{name} is a function, and needs its arguments")
    for chain in (statement.claim, *statement.conditions):
        for side in chain.sides[chain.is_declaration :]:
            for node in side.walk():
                _check_node(node, statement, needs)
            own = {arg.label for arg in chain.sides[0].args} if chain.is_declaration else set()
            averaged = {x for u in side.walk() if u.op in AVERAGES for x in u.names()}
            laws = averaged & set(statement.laws)
            for name in sorted(own & (laws | _reached(laws, needs))):
                raise InputError(f"{name} is an argument, and belongs to a law too: rename one")
            if own & set(statement.laws) and chain.sides[0].label == "E":
                raise InputError(f"{quoted(chain.text())} would define E: write a mean as E[...]")
            _check_bound(own, side, f"an argument of {chain.sides[0].label}", needs)
            if random := sorted(set(outside_averages(side)) & set(statement.laws) - own):
                raise InputError(f"{random[0]} is random, so it may stand only in E[...] or P[...]")
