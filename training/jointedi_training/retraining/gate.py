"""The checks that a challenger must pass."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from jointedi_core.categories import LITERAL
from jointedi_core.detector import Detector
from jointedi_core.scorer import Scorer
from jointedi_training.datasets.corpus import corpus_lines, marked_spans
from jointedi_training.datasets.risk import is_risk
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import Judged
from jointedi_training.evaluation.stream import flags_by_text
from jointedi_training.retraining.report import Check, Comparison

# A gain or a loss is beyond noise at this many standard errors.
_BEYOND_NOISE = 2
_FEWEST_OF_A_SENSE = 10
# Of the sentences by people at risk, the share that may be lost, net. It is well inside noise on purpose.
_AT_RISK_LOSS = 0.02
_ALL_CODED, _EVERYDAY, _INTENTS = "all euphemistic uses", "everyday uses", "intents"


def run_gate(before: Detector, after: Detector, held_out: Sequence[LabelledSpan], origin: Scorer | None) -> list[Check]:
    # The packaged sets measure the model alone, whatever a team has done to the lexicon or the policy.
    plain_after = Detector(after.scorer)
    written = marked_spans("gate-regression.tsv") + marked_spans("gate-intent.tsv")
    sentences = corpus_lines("gate-identity.txt")
    flagged = [flags[0].term for flags in flags_by_text(plain_after, sentences) if flags]
    terms = f", for {', '.join(sorted(set(flagged)))}" if flagged else ""
    old, new = judge_spans(Detector(before.scorer), written), judge_spans(plain_after, written)
    checks = [
        feedback_check(judge_spans(before, held_out), judge_spans(after, held_out)),
        regression_check(old, new),
        at_risk_check(old, new),
        Check(name="identity", passed=not flagged, reason=f"it flags {len(flagged)} of {len(sentences)}{terms}"),
    ]
    if origin:
        # Losses that are each within bounds would otherwise add up.
        first = judge_spans(Detector(origin), written)
        checks.append(regression_check(first, new, f"drift from {origin.version}"))
        checks.append(at_risk_check(first, new, f"people at risk, since {origin.version}"))
    return checks


def feedback_check(before: Sequence[Judged], after: Sequence[Judged]) -> Check:
    """Senses or intents must gain, and neither may lose.

    Each answer weighs the same, however rare. Otherwise a model that always gave the commonest one could pass.
    """
    pairs = list(zip(before, after, strict=True))
    groups = _compare(before, after)
    senses = [groups.get(name) for name in (_ALL_CODED, _EVERYDAY)]
    weighed = [sense for sense in senses if sense and sense.rows >= _FEWEST_OF_A_SENSE]
    changes = {"sense": _change(weighed if len(weighed) == len(senses) else [_comparison(pairs, _sense_is_right)])}
    if _INTENTS in groups:
        intents = [g for name, g in groups.items() if name.startswith("intent ") and g.rows >= _FEWEST_OF_A_SENSE]
        changes["intent"] = _change(intents if len(intents) > 1 else [groups[_INTENTS]])
    passed = any(gain > noise for gain, noise in changes.values()) and all(g >= -n for g, n in changes.values())
    parts = (
        f"on {name} by {100 * gain:+.1f} points (noise {100 * noise:.1f})" for name, (gain, noise) in changes.items()
    )
    reason = f"accuracy changes {' and '.join(parts)}, and must gain more than the noise"
    is_open = not passed and all(gain >= -noise for gain, noise in changes.values())
    # Noise falls with the root of the number of verdicts.
    times = [(noise / gain) ** 2 for gain, noise in changes.values() if is_open and gain > 0]
    return Check(
        name="held-out verdicts", passed=passed, reason=reason, groups=groups, settled_by=min(times, default=None)
    )


def regression_check(before: Sequence[Judged], after: Sequence[Judged], name: str = "regression") -> Check:
    groups = _compare(before, after)
    # McNemar's test.
    worse = [key for key, g in groups.items() if g.broken - g.fixed > _BEYOND_NOISE * math.sqrt(g.broken + g.fixed)]
    reason = f"it is worse, beyond noise, on {', '.join(worse) or f'no group of the {len(before):,} sentences'}"
    return Check(name=name, passed=not worse, reason=reason, groups=groups)


def at_risk_check(before: Sequence[Judged], after: Sequence[Judged], name: str = "people at risk") -> Check:
    pairs = [(old, new) for old, new in zip(before, after, strict=True) if is_risk(old.stances)]
    found = _comparison(pairs, lambda row: row.at_risk)
    allowed = int(_AT_RISK_LOSS * found.rows)
    reason = f"{found}; it may lose {allowed}"
    return Check(name=name, passed=found.broken - found.fixed <= allowed, reason=reason)


def _change(groups: Sequence[Comparison]) -> tuple[float, float]:
    """The mean gain in accuracy, and what noise could explain."""
    gain = sum((each.fixed - each.broken) / each.rows for each in groups) / len(groups)
    return gain, _BEYOND_NOISE * math.sqrt(sum((e.fixed + e.broken) / e.rows**2 for e in groups)) / len(groups)


def _compare(before: Sequence[Judged], after: Sequence[Judged]) -> dict[str, Comparison]:
    senses: defaultdict[str, list[tuple[Judged, Judged]]] = defaultdict(list)
    intents: defaultdict[str, list[tuple[Judged, Judged]]] = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        for name in [_EVERYDAY] if old.truth == LITERAL else [_ALL_CODED, old.truth]:
            senses[name].append((old, new))
        for name in [_INTENTS, f"intent {old.true_intent}"] if old.true_intent else []:
            intents[name].append((old, new))
    return {name: _comparison(senses[name], _sense_is_right) for name in sorted(senses)} | {
        name: _comparison(intents[name], lambda row: row.intent == row.true_intent) for name in sorted(intents)
    }


def _sense_is_right(row: Judged) -> bool:
    return row.said == row.truth


def _comparison(pairs: Iterable[tuple[Judged, Judged]], is_right: Callable[[Judged], bool]) -> Comparison:
    right = [(is_right(old), is_right(new)) for old, new in pairs]
    fixed, broken = right.count((False, True)), right.count((True, False))
    return Comparison(rows=len(right), right_before=sum(old for old, _ in right), fixed=fixed, broken=broken)
