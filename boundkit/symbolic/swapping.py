"""Formulas in place of the free names of a typed formula."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..errors import InputError
from .parser_tree import BINDERS, Chain, Node


def swapped(chain: Chain, nodes: Mapping[str, Node]) -> Chain:
    """The chain with these formulas for its free names. It refuses to capture a name."""
    if not chain.is_declaration:
        return replace(chain, sides=tuple(_swapped(side, nodes) for side in chain.sides))
    head, body = chain.sides
    return replace(chain, sides=(head, _swapped(body, nodes, head.names())))


def _swapped(node: Node, nodes: Mapping[str, Node], bound: Collection[str] = ()) -> Node:
    """`bound` has the names that the operator or definition right around the node runs over."""
    nodes = {name: nodes[name] for name in node.names() if name in nodes and name not in bound}
    if captured := [name for x in nodes.values() for name in x.names() if name in bound]:
        raise InputError(f"{captured[0]} has two meanings in {node.text()}; rename one of them")
    if node.op == "name" or not nodes:
        return nodes.get(node.label, node)
    if node.op == "diff" and node.label in nodes:
        raise InputError(f"{node.text()} needs {node.label} to stay a variable; write it as f'(x)")
    own = [node.label] * (node.op in BINDERS or node.op == "diff")
    first, *rest = node.args
    return replace(node, args=(_swapped(first, nodes, own), *(_swapped(x, nodes) for x in rest)))
