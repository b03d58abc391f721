"""The randomness of an estimator: a note on its seed, and the shuffle before a split."""

import numpy as np

from boundkit.numerics import Array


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
