"""Seeded Hypothesis profiles, and a runner for the command line.

`pytest --hypothesis-profile=deep` draws many more examples than the default profile.
"""

import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from boundkit.cli.app import main

# The tests run in parallel processes, where BLAS threads only compete for the same cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

COMMON = {"derandomize": True, "deadline": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", max_examples=25, **COMMON)
settings.register_profile("deep", max_examples=500, **COMMON)
settings.load_profile("quick")


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that a refused command prints."""
        assert (self.status, self.out) == (2, "")
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def cli(capsys):
    """Run `boundkit` in this process: cli("norm", "--json", ...).json."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run
