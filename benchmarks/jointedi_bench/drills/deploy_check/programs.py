"""Running another program, such as promtool or kubectl."""

import os
import subprocess
from pathlib import Path

from jointedi_core.errors import JointEDIError


def output_of(*command: object, cwd: Path | None = None, **variables: str) -> str:
    words = list(map(str, command))
    result = subprocess.run(words, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, check=False)
    if result.returncode:
        raise JointEDIError(f"{' '.join(words)} failed:\n{(result.stdout + result.stderr)[-3000:]}")
    return result.stdout
