"""A model on the command line: a law on the line, or a TOML or JSON file for d dimensions."""

from __future__ import annotations

import json
import math
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..arithmetic.floats import nearest
from ..arithmetic.inputs import count, exact
from ..errors import InputError, quoted
from ..laws.multivariate.base import MAX_DIM, MultivariateLaw
from .laws import read_law
from .reading import read_text

if TYPE_CHECKING:
    from ..laws.base import Law

_KEYS = {"mixture": ("weights", "means", "covariances"), "product": ("laws",)}
_WANTED = "a mixture has weights, means and covariances; a product has laws"


@dataclass(frozen=True)
class ReadModel:
    """The law, a short name for it, and lines to show about how a file was read."""

    law: Law | MultivariateLaw
    name: str
    notes: tuple[str, ...] = ()


def read_model(text: str, column: str | None = None, decimal: str | None = None) -> ReadModel:
    """Read a model file, or else whatever `read_law` reads."""
    parse = _PARSERS.get(Path(text).suffix.lower())
    if parse is None:
        found = read_law(text, column, decimal)
        return ReadModel(found.law, found.name, found.notes)
    if column is not None:
        raise InputError(f"--column does not apply to the model file {text}")
    contents = read_text(text)
    try:
        law, notes = _build(parse(contents))
    except RecursionError:
        raise InputError(f"{text} is nested too deeply") from None
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{text} is not valid {Path(text).suffix[1:].upper()}: {error}") from None
    except ValueError as error:  # our own, and Python's limit on the digits of an integer
        raise InputError(f"{text}: {error}") from None
    return ReadModel(law, f"{law.label} in {Path(text).name}", notes)


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two equal keys without a word. Case does not matter."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if (plain := key.strip().lower()) in fields:
            raise InputError(f"the key {quoted(key)} appears twice")
        fields[plain] = value
    return fields


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": lambda contents: _unique_keys(list(tomllib.loads(contents).items())),
    ".json": lambda contents: json.loads(contents, object_pairs_hook=_unique_keys),
}


def _build(fields: Any) -> tuple[MultivariateLaw, tuple[str, ...]]:
    if not isinstance(fields, dict):
        raise InputError(f"a model is a table of keys, not {quoted(fields)}; {_WANTED}")
    kind = "product" if "laws" in fields else "mixture"
    if unknown := [key for key in fields if key not in (*_KEYS[kind], "dim")]:
        raise InputError(f"a {kind} has no key {quoted(unknown[0])}; {_WANTED}")
    if missing := [key for key in _KEYS[kind] if key not in fields]:
        raise InputError(f"the key {missing[0]} is missing; {_WANTED}")
    dim = count(fields["dim"], "dim", most=MAX_DIM) if "dim" in fields else None
    law, notes = (_product(fields["laws"], dim), ()) if kind == "product" else _mixture(fields)
    if dim not in (None, law.dim):
        raise InputError(f"dim is {dim}, but the {kind} has {law.dim} coordinates")
    return law, notes


def _product(laws: Any, dim: int | None) -> MultivariateLaw:
    from ..laws.multivariate.product import Product

    if isinstance(laws, str) and dim is not None:
        laws = [laws] * dim
    if not isinstance(laws, list) or not all(isinstance(law, str) for law in laws):
        raise InputError(
            'laws must list texts, as in ["laplace()", "t(3)"], or be one text with dim'
        )
    return Product(laws)


def _mixture(fields: dict[str, Any]) -> tuple[MultivariateLaw, tuple[str, ...]]:
    from ..laws.multivariate.gaussian_mixture import GaussianMixture

    weights, means, covariances = (_numbers(fields[key], key) for key in _KEYS["mixture"])
    law, total = GaussianMixture(weights, means, covariances), sum(weights)
    notes = (
        () if math.isclose(total, 1) else (f"The weights were divided by their sum, {total:g}.",)
    )
    return law, notes


def _numbers(x: Any, key: str) -> Any:
    """Nested lists of numbers, which may be quoted, as in "1/3"."""
    if isinstance(x, list):
        return [_numbers(item, key) for item in x]
    return x if isinstance(x, float) else float(nearest(exact(x, f"each entry of {key}")))
