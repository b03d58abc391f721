"""Exact numbers and parameters, as the text of a law writes them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from ..errors import InputError

PLACEMENT = {"loc": Fraction(0), "scale": Fraction(1)}
_LONGEST_DECIMAL = 40


def number_text(x: Fraction) -> str:
    """The shortest plain way to write x exactly: a decimal if it ends soon, or else a ratio.

    >>> [number_text(Fraction(text)) for text in ("0.25", "1/3", "1e-9", "-1e30", "1200")]
    ['0.25', '1/3', '1e-9', '-1e30', '1200']
    """
    top, bottom = x.as_integer_ratio()
    places = bottom.bit_length()
    whole, rest = divmod(abs(top) * 10**places, bottom)
    if not x or rest:
        return f"{Decimal(top)}/{Decimal(bottom)}" if x else "0"
    written = str(Decimal(whole))  # Python refuses to print a long int itself
    figures = written.rstrip("0")
    lead, sign = len(written) - places - 1, "-" if top < 0 else ""
    if len(figures) > _LONGEST_DECIMAL and len(figures) > 0.3 * (top * bottom).bit_length() + 2:
        return f"{Decimal(top)}/{Decimal(bottom)}"
    if -5 < lead < 0 or 0 <= lead < len(figures) + 5:
        return f"{Decimal(f'{sign}{figures}e{lead - len(figures) + 1}'):f}"
    return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{lead}"


def call_text(
    name: str, shapes: Mapping[str, Fraction], loc: Fraction | int = 0, scale: Fraction | int = 1
) -> str:
    """A family with its parameters, leaving out a location of 0 and a scale of 1."""
    arguments = {
        **shapes,
        **({"loc": loc} if loc else {}),
        **({"scale": scale} if scale != 1 else {}),
    }
    return f"{name}({', '.join(f'{k}={number_text(Fraction(x))}' for k, x in arguments.items())})"


def bind(
    name: str,
    required: Sequence[str],
    optional: Mapping[str, Fraction],
    positional: Sequence[Fraction],
    keywords: Mapping[str, Fraction],
) -> dict[str, Fraction]:
    """Match arguments to parameters as Python would, and return them in the parameters' order."""
    parameters = [*required, *optional]
    takes = f"{name} takes {', '.join(parameters)}"
    if len(positional) > len(parameters):
        raise InputError(f"{takes}, but was given {len(positional)} numbers")
    given = dict(zip(parameters, positional, strict=False))
    for keyword in keywords:
        if keyword not in parameters:
            raise InputError(f"{takes}, and has no parameter {keyword[:40]}")
        if keyword in given:
            raise InputError(f"{takes}, and was given {keyword} twice")
    given = {**optional, **given, **keywords}
    if missing := [parameter for parameter in required if parameter not in given]:
        raise InputError(f"{takes}, and needs a value for {' and '.join(missing)}")
    return {parameter: given[parameter] for parameter in parameters}
