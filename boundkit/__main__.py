"""`python -m boundkit` is the same as `boundkit`."""

import sys

from .cli.app import main

if __name__ == "__main__":
    sys.exit(main())
