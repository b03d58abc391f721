"""The `boundkit` program, also as `python -m boundkit`."""

import atexit
import gc
import sys

# New objects before a collection. The imports make about 400,000, and hardly any garbage.
_OBJECTS_AT_START, _OBJECTS_LATER = 600_000, 50_000


def run() -> None:
    """Run one command, and exit with its status."""
    # Otherwise the cycle collector takes 40% of a short command, in walking SymPy's objects.
    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(_OBJECTS_LATER))
    atexit.register(gc.freeze)
    from .cli.app import main

    sys.exit(main())


if __name__ == "__main__":
    run()
