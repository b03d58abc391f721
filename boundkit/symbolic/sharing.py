"""Which of many conditions a formula needs."""

from collections.abc import Collection, Sequence

from .parser_tree import CONSTANTS, Chain


def defined_name(chain: Chain) -> str:
    """The name that a condition defines: a function, a random variable, or t in t == formula."""
    head, *rest = chain.sides
    is_equation = chain.relations == ("==",) and head.op == "name" and head.label not in CONSTANTS
    is_definition = is_equation and head.label not in rest[0].names()
    return head.label if is_definition or chain.is_declaration else ""


def _mentioned(chain: Chain) -> set[str]:
    nodes = (node for side in chain.sides for node in side.walk())
    calls = {node.label.rstrip("'") for node in nodes if node.op == "call"}
    return {*chain.names(), *calls, defined_name(chain)} - {""}


def bearing_on(
    chains: Sequence[Chain], conditions: Sequence[Chain], integers: Collection[str] = ()
) -> tuple[Chain, ...]:
    """The conditions that are tied to these chains by names, but for definitions that nothing uses.

    To define an integer, as in k == n/2, is a hypothesis too.
    """
    own = set().union(*map(_mentioned, chains))
    names = {chain: _mentioned(chain) for chain in conditions}
    reached = set(own)
    while new := set().union(*(each for each in names.values() if each & reached)) - reached:
        reached |= new
    kept = [chain for chain in names if names[chain] & reached]

    def is_idle(chain: Chain) -> bool:
        used = own.union(integers, *(names[other] for other in kept if other != chain))
        return defined_name(chain) not in {"", *used}

    while idle := next(filter(is_idle, kept), None):
        kept.remove(idle)
    return tuple(kept)
