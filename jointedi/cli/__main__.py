"""Starting and ending quickly: Python's collector would take a quarter of a short `scan`."""

import gc
import sys


def main() -> None:
    gc.set_threshold(50_000)
    from jointedi.cli.main import main as run_command

    try:
        run_command()
    finally:
        # Spares the collector's last pass over every object, which torch's extensions alone need.
        if "torch" not in sys.modules:
            gc.freeze()


if __name__ == "__main__":
    main()
