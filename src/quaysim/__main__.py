"""`python -m quaysim` is the `quaysim` command."""

import sys

from quaysim.cli import main

if __name__ == "__main__":
    sys.exit(main())
