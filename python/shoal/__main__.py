"""Starts the `shoal` command that the wheel carries."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    """Become the command, with this process's arguments."""
    program = Path(__file__).parent / "bin" / "shoal"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would pass that on
    os.execv(program, ["shoal", *sys.argv[1:]])


if __name__ == "__main__":
    main()
