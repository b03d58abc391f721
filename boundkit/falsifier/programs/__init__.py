"""Promises of randomised programs: a function `run(rng)` whose draws are recorded and moved."""
