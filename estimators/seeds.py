"""The randomness of an estimator: a seed that can be reported, and the shuffle before a split."""

import secrets

import numpy as np

from boundkit.arithmetic.floats import Array, Seed, generator
from boundkit.arithmetic.inputs import count

_SEED_BITS = 48  # so that a seed survives JSON and spreadsheets, which keep 15 digits


def seeded(rng: Seed) -> tuple[np.random.Generator, int | None]:
    """A generator, and the integer that reproduces it if there is one. None draws a fresh seed."""
    if isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return generator(rng), None
    seed = secrets.randbits(_SEED_BITS) if rng is None else count(rng, "rng", least=0)
    return generator(seed), seed


def seed_note(seed: int | None) -> str:
    """For a result whose estimator shuffles the samples or adds noise."""
    which = "the generator" if seed is None else f"the seed ({seed})"
    return (
        f"This estimator is randomised, and the probability includes the draw of {which}. "
        "Do not choose among several runs."
    )


def shuffled(x: Array, rng: np.random.Generator, axis: int = -1) -> Array:
    """Each trial's samples in a random order. `axis` is -1 for numbers and -2 for vectors.

    They must not be sorted first. Independent samples stay independent under every fixed
    permutation, but sorted ones become so only on average over the seed.
    """
    if axis == -1:
        return rng.permuted(x, axis=-1)
    result = np.empty(x.shape)
    for trial in np.ndindex(x.shape[:-2]):
        np.take(x[trial], rng.permutation(x.shape[-2]), axis=0, out=result[trial], mode="clip")
    return result
