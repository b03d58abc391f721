"""A law on the command line: its text, or a file whose column gives an empirical law."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..laws.atoms import Atoms
from ..laws.base import Law
from ..laws.decimals import as_multiples
from ..laws.finite import Finite, empirical
from ..laws.text import parse
from .reading import names_a_file, read_column


@dataclass(frozen=True)
class ReadLaw:
    """The law, a short name for it, and lines to show about how a file was read."""

    law: Law
    name: str
    notes: tuple[str, ...] = ()


def read_law(text: str, column: str | None = None, decimal: str | None = None) -> ReadLaw:
    """Read the argument LAW. The decimals in a file are taken exactly."""
    if not names_a_file(text):
        law = parse(text)
        return ReadLaw(law, law.label)
    data = read_column(Path(text), column, decimal)
    if len(data.values) == 0:
        raise InputError(f"{text} holds no numbers")
    if (texts := data.texts()) is None:
        law = empirical(data.values)
    else:
        law = Finite(Atoms.from_integers(*as_multiples(texts, data.values)))
    where = f"column {data.name} of {Path(text).name}" if data.name else Path(text).name
    return ReadLaw(law, f"the {len(data.values)} values in {where}", tuple(data.notes))
