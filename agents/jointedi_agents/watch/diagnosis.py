"""What `doctor` says of the watch."""

import time
from pathlib import Path

from jointedi_agents.watch.findings import FindingsFile
from jointedi_core.errors import JointEDIError

_GRACE_SECONDS = 1800


def diagnose_watch(state_dir: Path) -> str:
    findings = FindingsFile(state_dir).read()
    if not findings.looked_at:
        return "none has used this state folder; run `jointedi watch` to be told of new words"
    age = time.time() - findings.looked_at
    if age > findings.look_seconds + _GRACE_SECONDS:
        raise JointEDIError(
            f"It last looked {age / 3600:.1f} hours ago; start `jointedi watch`, or delete {state_dir / 'watch'}."
        )
    if not findings.past_texts:
        return "it runs, and has no posts older than --recent-hours to compare with yet"
    compared = f"{findings.recent_texts:,} recent texts with {findings.past_texts:,} older"
    return f"{age / 60:.0f} minutes ago it compared {compared}; new words found: {len(findings.words)}"
