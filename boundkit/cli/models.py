"""The call by which `boundkit falsify` reads --law."""

from typing import Any

from ..io import models


def read_model(text: str, column: str | None, decimal: str | None) -> models.Found[Any]:
    """See `boundkit.io.read_model`."""
    return models.read_model(text, column=column, decimal=decimal)
