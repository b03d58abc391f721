"""Pairs (n, delta)."""

from hypothesis.strategies import SearchStrategy

from ..errors import InputError, quoted
from ..numerics.inputs import Number, count, probability
from .parametric import family

LEAST_DELTA = 1e-300


def sizes(
    *,
    min_n: Number = 1,
    max_n: Number = 1000,
    min_delta: Number = 1e-9,
    max_delta: Number = 0.1,
) -> SearchStrategy[tuple[int, float]]:
    """Pairs (n, delta), even in the logarithm of each. They shrink to small n and large delta."""
    least, most = (count(x, "n", most=10**15) for x in (min_n, max_n))
    rarest, commonest = float(probability(min_delta)), float(probability(max_delta))
    if rarest < LEAST_DELTA:
        raise InputError(f"a search needs delta >= {LEAST_DELTA}, not {quoted(min_delta)}")
    if least > most or rarest > commonest:
        raise InputError("min_n and min_delta must not exceed max_n and max_delta")
    return family(lambda n, delta: (n, delta), n=(least, most), delta=(commonest, rarest))
