"""For the commands that run until they are stopped, and have nothing to finish."""

import signal
import sys


def exit_on_sigterm() -> None:
    """The first process of a container would otherwise ignore it."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
