"""The typed tree as LaTeX for math mode, in a form that has one reading. It needs amsmath.

`Node`, `Chain` and `Statement` call this module, which therefore cannot import their types.
"""

import re
from collections.abc import Iterable
from typing import Any

from ..functions import FUNCTIONS

GREEK = re.compile(
    "alpha|beta|gamma|delta|(var)?(epsilon|theta|rho|phi)|zeta|eta|iota|kappa|lambda|mu|nu|xi|pi"
    "|sigma|tau|chi|psi|omega|Gamma|Delta|Theta|Lambda|Xi|Pi|Sigma|Phi|Psi|Omega|ell"
)
ACCENTS = ("hat", "bar", "tilde", "check")

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LEVELS = {"+": _SUM, "neg": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "~": r"\sim"}
_OPEN_ENDED = ("sum", "prod", "inf", "sup", "limit", "diff")  # these reach as far as they can
_LEVELS |= dict.fromkeys((*_OPEN_ENDED, "integral"), _PRODUCT)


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


def formula(node: Any, level: int = _SUM, *, last: bool = True) -> str:
    """A node, in brackets if it binds less than `level`, or would reach into what follows."""
    op, args = node.op, node.args
    own = _PRODUCT if op == "number" and "e" in node.label.lower() else _LEVELS.get(op, _ATOM)
    if own < level or (op in _OPEN_ENDED and not last):
        return rf"\left({formula(node)}\right)"
    if op == "+":
        *first, final = [(arg, _SUM if arg.op == "neg" else _PRODUCT) for arg in args]
        start, *rest = [*(formula(*each, last=False) for each in first), formula(*final)]
        return start + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)
    if op == "neg":
        return "-" + formula(args[0], _PRODUCT, last=last)
    if op == "*":
        left, right = formula(args[0], _PRODUCT, last=False), formula(args[1], _PRODUCT, last=last)
        # Without a dot, these would look like one number, a call of a function or a differential.
        is_call = re.match(r"\{*\\left\(", right) and not re.search(r"(\d|\))$", left)
        dot = is_call or re.match(r"\{*[\d.]|\\frac", right) or re.search(r"\bd$", left)
        return left + (r" \cdot " if dot else r" \, ") + right
    if op == "^":
        return f"{{{formula(args[0], _ATOM)}}}^{{{_exponent(args[1])}}}"
    return _operator(node) if op in _LEVELS and op != "/" else _closed(node)


def _exponent(node: Any) -> str:
    """A stacked fraction would be too small to read there."""
    if node.op == "neg" and node.args[0].op == "/":
        return "-" + _exponent(node.args[0])
    if node.op != "/" or any(part.op in _OPEN_ENDED for part in node.walk()):
        return formula(node)
    return f"{formula(node.args[0], _PRODUCT)}/{formula(node.args[1], _POWER)}"


def _operator(node: Any) -> str:
    op, x, (body, *ends) = node.op, name(node.label), node.args
    low, high, *_ = [*map(formula, ends), "", ""]
    if op == "integral":
        return rf"\int_{{{low}}}^{{{high}}} {formula(body, _PRODUCT, last=False)} \,\mathrm{{d}}{x}"
    if op == "diff":
        return rf"\frac{{\partial}}{{\partial {x}}} \left({formula(body)}\right)"
    heads = {
        "limit": rf"\lim_{{{x} \to {low}}}",
        **dict.fromkeys(("inf", "sup"), rf"\{op}_{{{x} \in \left({low}, {high}\right)}}"),
        **dict.fromkeys(("sum", "prod"), rf"\{op}_{{{x}={low}}}^{{{high}}}"),
    }
    return f"{heads[op]} {formula(body, _POWER if op == 'prod' and body.op == '*' else _PRODUCT)}"


def _closed(node: Any) -> str:
    """A node whose LaTeX shows where it ends."""
    op, label, parts = node.op, str(node.label), [formula(arg) for arg in node.args]
    if op == "number":
        digits, _, exponent = label.lower().partition("e")
        return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
    if op in ("name", "infinity"):
        return name(label) if op == "name" else r"\infty"
    if op in ("E", "P"):
        return rf"\mathbf{{{op}}}\left[{chain(node.args, label.split())}\right]"
    if op == "keyword":
        return f"{name(label)}={parts[0]}"
    if op == "law" and label == "norm" and len(parts) == 2 and "=" not in "".join(parts):
        variance = "1" if parts[1] == "1" else f"{{{formula(node.args[1], _ATOM)}}}^{{2}}"
        return rf"\mathcal{{N}}\left({parts[0]}, {variance}\right)"
    if op == "law":  # Typewriter letters mark SciPy's names and parameters.
        tex = r"\mathtt{" + label.replace("_", r"\_") + "}"
    elif op == "call":
        tex = name(label.rstrip("'")) + "'" * label.count("'")
    else:
        tex = r"\frac{%s}{%s}" if op == "/" else FUNCTIONS[op].tex or rf"\operatorname{{{op}}}"
    form = tex if "%s" in tex else tex + r"\left(%s\right)"
    return form % (tuple(parts) if form.count("%s") > 1 else ", ".join(parts))


def chain(sides: Iterable[Any], relations: Iterable[str]) -> str:
    """Formulas with comparisons between them."""
    first, *rest = map(formula, sides)
    links = zip(relations, rest, strict=True)
    return first + "".join(f" {_RELATIONS.get(op, op)} {side}" for op, side in links)


def domain(kinds: Iterable[tuple[str, list[str]]], conditions: list[str], *, spelled: bool) -> str:
    """The real and the integer variables, and then the conditions, with "and" if `spelled`."""
    sets = {"real": r" \in \mathbf{R}", "integer": r" \in \mathbf{Z}"}
    parts = [", ".join(map(name, names)) + sets[kind] for kind, names in kinds]
    between = r" \text{ and } " if spelled else r",\; "
    return r",\; ".join(filter(None, [*parts, between.join(conditions)]))
