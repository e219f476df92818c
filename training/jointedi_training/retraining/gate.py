"""The checks that a candidate must pass."""

import math
from collections import defaultdict
from collections.abc import Sequence

from jointedi_core.categories import LITERAL
from jointedi_core.detector import Detector
from jointedi_core.scorer import Scorer
from jointedi_training.datasets.corpus import CORPUS, regression_spans
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import Judged
from jointedi_training.evaluation.stream import flags_by_text
from jointedi_training.retraining.report import Check, Comparison

# A gain or a loss is beyond noise at this many standard errors.
_BEYOND_NOISE = 2
_FEWEST_OF_A_SENSE = 10
_ALL_CODED, _EVERYDAY = "all euphemistic uses", "everyday uses"


def run_gate(before: Detector, after: Detector, held_out: Sequence[LabelledSpan], origin: Scorer | None) -> list[Check]:
    # The packaged sets measure the model alone, whatever a team has done to the lexicon or the policy.
    plain_before, plain_after = Detector(before.scorer), Detector(after.scorer)
    written = regression_spans()
    sentences = (CORPUS / "gate-identity.txt").read_text(encoding="utf-8").splitlines()
    flagged = [flags[0].term for flags in flags_by_text(plain_after, sentences) if flags]
    terms = f", for {', '.join(sorted(set(flagged)))}" if flagged else ""
    answers = judge_spans(plain_after, written)
    checks = [
        feedback_check(judge_spans(before, held_out), judge_spans(after, held_out)),
        regression_check(judge_spans(plain_before, written), answers),
        Check(name="identity", passed=not flagged, reason=f"it flags {len(flagged)} of {len(sentences)}{terms}"),
    ]
    if origin:
        # Losses that are each within noise would otherwise add up.
        checks.append(regression_check(judge_spans(Detector(origin), written), answers, f"drift from {origin.version}"))
    return checks


def feedback_check(before: Sequence[Judged], after: Sequence[Judged]) -> Check:
    """Both senses weigh the same. Otherwise a model that always gave the commoner answer could pass on any labels."""
    groups = _compare(before, after)
    senses = [groups.get(name) for name in (_ALL_CODED, _EVERYDAY)]
    weighed = [sense for sense in senses if sense and sense.rows >= _FEWEST_OF_A_SENSE]
    if len(weighed) < len(senses):
        weighed = [_comparison(list(zip(before, after, strict=True)))]
    gain = sum((each.fixed - each.broken) / each.rows for each in weighed) / len(weighed)
    noise = _BEYOND_NOISE * math.sqrt(sum((e.fixed + e.broken) / e.rows**2 for e in weighed)) / len(weighed)
    reason = f"accuracy changes by {100 * gain:+.1f} points, and must gain more than the noise of {100 * noise:.1f}"
    return Check(name="held-out verdicts", passed=gain > noise, reason=reason, groups=groups)


def regression_check(before: Sequence[Judged], after: Sequence[Judged], name: str = "regression") -> Check:
    groups = _compare(before, after)
    # McNemar's test.
    worse = [key for key, g in groups.items() if g.broken - g.fixed > _BEYOND_NOISE * math.sqrt(g.broken + g.fixed)]
    reason = f"it is worse, beyond noise, on {', '.join(worse) or f'no group of the {len(before):,} sentences'}"
    return Check(name=name, passed=not worse, reason=reason, groups=groups)


def _compare(before: Sequence[Judged], after: Sequence[Judged]) -> dict[str, Comparison]:
    pairs: defaultdict[str, list[tuple[Judged, Judged]]] = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        for name in [_EVERYDAY] if old.truth == LITERAL else [_ALL_CODED, old.truth]:
            pairs[name].append((old, new))
    return {name: _comparison(pairs[name]) for name in sorted(pairs)}


def _comparison(pairs: Sequence[tuple[Judged, Judged]]) -> Comparison:
    right = [(old.said == old.truth, new.said == new.truth) for old, new in pairs]
    fixed, broken = right.count((False, True)), right.count((True, False))
    return Comparison(rows=len(right), right_before=sum(old for old, _ in right), fixed=fixed, broken=broken)
