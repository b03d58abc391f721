"""The `boundkit` program, also as `python -m boundkit`."""

import atexit
import gc
import sys


def run() -> None:
    """Run one command, and exit with its status."""
    # Otherwise the cycle collector takes 40% of a short command, in walking SymPy's objects.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from .cli.app import main

    sys.exit(main())


if __name__ == "__main__":
    run()
