"""``python -m gausslik`` is the ``gausslik`` command."""

import sys

from gausslik.cli import main

if __name__ == "__main__":
    sys.exit(main())
