"""A team's say in what is flagged and how urgently, and the one place where that is decided."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pydantic import Field, field_validator

from jointedi_core.categories import CATEGORIES, SEVERITIES, Severity, name_key, parse_category
from jointedi_core.errors import UsageError
from jointedi_core.intents import (
    HARMFUL_INTENTS,
    RISKS,
    STANCES,
    THRESHOLD_AT_RISK,
    WISH,
    Intent,
    area_at_risk,
    likeliest,
)
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.match import PERSON_AT_RISK, Match
from jointedi_core.priority import DEFAULT_WEIGHTS, PriorityTable, area_keys
from jointedi_core.scorer import Judgement
from jointedi_core.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, slots=True)
class Ruling:
    """What becomes of one match."""

    # Of the term's entries, the one that fits best.
    entry: Entry
    score: float
    threshold: float
    # The entry's, unless a person is at risk.
    severity: Severity
    area: str
    intent: Intent | None
    priority: float
    at_risk: bool
    always: bool
    # Why it is not flagged whatever its score, if that is so.
    barred: str = ""

    @property
    def flagged(self) -> bool:
        return self.score >= self.threshold and not self.barred

    @property
    def reason(self) -> str:
        if self.barred:
            return self.barred
        if self.always:
            return "its entry is always coded"
        side = "reaches" if self.flagged else "is below"
        what = (
            "the chance that a person is at risk"
            if self.entry is PERSON_AT_RISK
            else f"its score as {self.entry.category}"
        )
        digits = 4 if f"{self.score:.2f}" == f"{self.threshold:.2f}" and not self.flagged else 2
        return f"{what}, {self.score:.{digits}f}, {side} the threshold of {self.threshold:.2f}"


class Policy(Settings):
    """Thresholds, ignored categories and priority weights. `decide` is pure, and its result carries the reason."""

    threshold: dict[str, Share] = Field(
        {}, description="The score that an area, a category or a severity must reach, as drugs=0.9 or polite=0.8."
    )
    ignore_category: list[str] = Field([], description="A category that is not flagged, unless a person is at risk.")
    priority: dict[str, Share] = Field(
        {}, description="The weight of an intent, an area or a severity in a flag's priority, as gambling=0.5."
    )

    @field_validator("threshold", "priority")
    @classmethod
    def _plain_keys(cls, table: dict[str, float]) -> dict[str, float]:
        return {name_key(name): value for name, value in table.items()}

    @field_validator("ignore_category")
    @classmethod
    def _known_categories(cls, names: list[str]) -> list[str]:
        return list(map(parse_category, names))

    @cached_property
    def priorities(self) -> PriorityTable:
        return PriorityTable(self.priority)

    def check_names(self, lexicon: Lexicon) -> None:
        """Categories and areas are open lists, so only a lexicon can tell a name from a slip."""
        kinds = {(entry.category, entry.area) for entry in (*lexicon.entries, *Lexicon.packaged().entries)}
        categories = {*CATEGORIES, *(category for category, _ in kinds)}
        areas = {key for _, area in kinds for key in area_keys(area)}
        for setting, known in (
            ("threshold", {*categories, *areas, *SEVERITIES}),
            ("ignore_category", categories),
            ("priority", {*areas, *DEFAULT_WEIGHTS}),
        ):
            by_key = {name_key(name): name for name in known}
            for name in sorted(set(map(name_key, getattr(self, setting))) - by_key.keys()):
                close = difflib.get_close_matches(name, by_key, 1)
                fix = f"did you mean {by_key[close[0]]}?" if close else "see `jointedi lexicon list`."
                raise UsageError(f"The setting {setting} names {name}, which the lexicon does not know; {fix}")

    def decide(self, match: Match, judgement: Judgement) -> Ruling:
        entry, score, always = _best_sense(match, judgement)
        score = round(judgement.risk, 4) if match.is_sentence else 1.0 if always else score
        area = area_at_risk(entry.area)
        threshold = self._threshold(area_keys(area), min(judgement.threshold, THRESHOLD_AT_RISK))
        at_risk = score >= threshold and (match.is_sentence or judgement.risk >= THRESHOLD_AT_RISK)
        if at_risk or match.is_sentence:
            kinds = {kind: share for kind, share in zip(STANCES, judgement.stances, strict=False) if kind in RISKS}
            intent = RISKS[max(kinds, key=kinds.__getitem__)] if at_risk and kinds else judgement.intent
            priority = self.priorities.at_risk(judgement.risk, kinds.get(WISH, 0)) if at_risk else 0
            return Ruling(entry, score, threshold, "coded", area, intent, priority, at_risk, always)
        names = [*area_keys(entry.area), name_key(entry.category), entry.severity]
        intents = judgement.intents
        intent = likeliest(intents)
        return Ruling(
            entry=entry,
            score=score,
            threshold=self._threshold(names, judgement.threshold),
            severity=entry.severity,
            area=entry.area,
            intent=intent,
            priority=self.priorities.of(entry.area, entry.severity, intents, score),
            at_risk=False,
            always=always,
            barred=self._why_barred(entry, intent),
        )

    def _why_barred(self, entry: Entry, intent: Intent | None) -> str:
        if entry.category in self.ignore_category:
            return f"the category {entry.category} is switched off"
        if entry.severity == "plain" and intent not in HARMFUL_INTENTS:
            return "a plain name counts only in an offer, a request, an attack or a statement of risk"
        return ""

    def _threshold(self, names: Iterable[str], default: float) -> float:
        for name in names:
            if name in self.threshold:
                return self.threshold[name]
        return default


def _best_sense(match: Match, judgement: Judgement) -> tuple[Entry, float, bool]:
    """Its entry, its score, and whether it is always coded. What only sounds like such a term may be chance."""
    senses = [
        (entry, score, entry.always and not match.by_sound)
        for entry, score in zip(match.entries, judgement.senses, strict=True)
    ]
    if len(senses) == 1:
        return senses[0]
    return max(senses, key=lambda sense: (sense[2], sense[1], judgement.probability_of(sense[0].category)))
