"""Reading samples on the line."""

from typing import Any

from boundkit.arithmetic.floats import Array

from ..frames import is_frame
from ..mean.groups import read_samples


def read_line(x: Any) -> Array:
    """Doubles of shape (..., n). One column, of shape (n, 1), is n samples and not n trials."""
    samples = read_samples(x)
    one_column = samples.shape[1:] == (1,) and not is_frame(x)
    return read_samples(samples[:, 0]) if one_column else samples
