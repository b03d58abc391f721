"""Claims from a TOML file. Its text is parsed, and never executed."""

import difflib
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from boundkit.errors import InputError, quoted
from boundkit.io import read_text
from boundkit.numerics import positive
from boundkit.symbolic import Statement, parse_statement, split_lines
from boundkit.verdicts import Status

from .checks.proofs import argued, constant, inequality, read_constant
from .claims import Check, Heading
from .finding import Finding

Shared = tuple[list[str], list[str]]  # the conditions and the integers of a whole file

MAX_BYTES = 5_000_000

_LONGEST = Fraction(10**6)

_PROSE = ("item", "part", "says", "note", "expect", "survives")
_CHECK = (
    "formula",
    "where",
    "integer",
    "minimize",
    "maximize",
    "printed",
    "supplied",
    "timeout",
    "eventually",
)
_SPELLINGS = {
    "claims": "claim",
    "integers": "integer",
    "minimise": "minimize",
    "maximise": "maximize",
}
# In "double quotes", TOML would silently read \tau as a tab and "au".
_TEX = re.compile(r"\\(?=[btfr][a-z]|n(?:u|e|eq|abla|ot|otin|orm)(?![a-zA-Z]))")


def read_claims(file: Path) -> tuple[str, list[Check]]:
    """The paper's name and its claims. A formula that cannot be read spoils its own row only."""
    document = _document(file)
    try:
        document = _with_known_keys(document, ("paper", "claim", "where", "integer"))
        paper = _text(document, "paper") or file.stem
        shared = _texts(document, "where"), _texts(document, "integer")
        parse_statement("0 == 0", *shared, shared=True)
        tables = document.get("claim", [])
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise InputError("start each claim with [[claim]], in double brackets")
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None
    claims = []
    for number, table in enumerate(tables, 1):
        try:
            claims.append(_claim(table, number, shared))
        except InputError as error:
            item = f" ({quoted(table['item'])})" if "item" in table else ""
            raise InputError(f"{file.name}, claim {number}{item}: {error}") from None
    return paper, claims


def _document(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        text = read_text(file)
        tomllib.loads(_TEX.sub(r"\\?", text))  # Fails where TeX would be taken for an escape.
        # Decimals stay text, so that 1.6 is exactly 8/5.
        return tomllib.loads(text, parse_float=lambda digits: digits.replace("_", ""))
    except OSError as error:
        raise InputError(f"cannot read {file.name}: {error.strerror}") from None
    except RecursionError:
        raise InputError(f"{file.name} is nested too deeply") from None
    except ValueError as error:
        hint = ""
        if "\\" in str(error):
            hint = "; write a backslash inside 'single quotes'"
        elif re.match("Invalid value|Expected newline", str(error)):
            hint = '; text and fractions need straight quotes, as in printed = "3/4"'
        raise InputError(f"cannot read {file.name} as TOML: {error}{hint}") from None


def _claim(table: Mapping[str, Any], number: int, shared: Shared) -> Check:
    if "paper" in table:
        raise InputError("paper goes at the top of the file, above the first [[claim]]")
    table = _with_known_keys(table, (*_PROSE, *_CHECK, "argued"))
    prose: dict[str, Any] = {key: _text(table, key) for key in _PROSE if key in table}
    prose |= {key: prose[key].lower() for key in ("part", "expect") if key in prose}
    prose = {"item": f"Claim {number}", "part": "statement", "says": "", **prose}
    return Check(Heading(paper="", **prose), _check(table, shared))


def _check(table: Mapping[str, Any], shared: Shared) -> Callable[[], Any]:
    if "argued" in table:
        if both := [key for key in _CHECK if key in table]:
            raise InputError(f"an argued claim has no check, so it cannot have {both[0]}")
        finding = argued(_text(table, "argued"))
        return lambda: finding
    if "formula" not in table:
        raise InputError('it needs formula = "...", or argued = "the reason that no check applies"')
    formula, where = _text(table, "formula"), _texts(table, "where")
    integer = _texts(table, "integer")
    timeout = None
    if "timeout" in table:
        timeout = float(min(positive(table["timeout"], "timeout"), _LONGEST))
    try:
        statement = _statement(formula, where, integer, shared)
    except InputError as error:
        unread = Finding(Status.ERROR, evidence=f"Cannot read it: {error}")
        return lambda: unread
    if any(shared):
        formula, where = statement.claim.text(), [chain.text() for chain in statement.conditions]
        integer = list(statement.integers)
    goal: dict[str, Any] = {
        key: _text(table, key) for key in ("minimize", "maximize") if key in table
    }
    if not goal and "printed" not in table:
        large = _text(table, "eventually") or None
        return partial(
            inequality, formula, where, integer=integer, eventually=large, timeout=timeout
        )
    if "eventually" in table:
        raise InputError("a claim with a constant cannot have eventually")
    printed = _text(table, "printed") or None
    read_constant(statement, printed, goal.get("minimize"), goal.get("maximize"))
    if not isinstance(supplied := table.get("supplied", False), bool):
        raise InputError(f"supplied must be true or false, not {quoted(supplied)}")
    goal |= {"printed": printed, "supplied": supplied}
    return partial(constant, formula, where, integer=integer, timeout=timeout, **goal)


def _statement(formula: str, where: list[str], integer: list[str], shared: Shared) -> Statement:
    if not any(shared):
        return parse_statement(formula, where, integer)
    found = parse_statement(formula, shared[0] + where, shared[1] + integer, shared=True)
    heads = [chain.sides[0] for chain in found.conditions if chain.relations == ("==",)]
    if twice := [head for head in heads if head.op == "call" and heads.count(head) > 1]:
        raise InputError(f"{twice[0].label} is defined twice")
    return found


def _with_known_keys(table: Mapping[str, Any], known: Sequence[str]) -> dict[str, Any]:
    """The table with each key in its usual spelling and case."""
    found = {}
    for key, value in table.items():
        name = _SPELLINGS.get(key.lower(), key.lower())
        if name in found:
            raise InputError(f"{name} is given in two spellings; keep one")
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"unknown key {quoted(key)}; {hint}")
        found[name] = value
    return found


def _text(table: Mapping[str, Any], key: str) -> str:
    value = table.get(key, "")
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{key} must be text in quotes, not {quoted(value)}")
    return " ".join(str(value).split())


def _texts(table: Mapping[str, Any], key: str) -> list[str]:
    """One text or a list of them, with an entry on each line."""
    value = table.get(key, [])
    if isinstance(value, str):
        value = [value + "\n"]  # so that an empty text gives no entry
    given = value if isinstance(value, list) else [value]
    return [_text({key: line}, key) for each in given for line in split_lines(each)]
