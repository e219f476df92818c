"""Stand-ins for a model and a moderator, where a test is about what surrounds them."""

from jointedi_core.categories import CATEGORIES
from jointedi_core.detector import Detector
from jointedi_core.feedback.records import Feedback
from jointedi_core.intents import AT_RISK, STANCES, WISH
from jointedi_core.post import Post
from jointedi_core.scorer import Judgement


class FixedScorer:
    """Gives every candidate one answer, remembers its batches, and crashes on the word "poison"."""

    def __init__(self, score=0.9, category="substances", version="fixed-1", stance="self", meaning=None):
        """With a `meaning`, only that one gets the score."""
        self.version = version
        self.batches = []
        self._score, self._meaning = score, meaning
        self._categories = tuple(float(each == category) for each in CATEGORIES)
        stance = WISH if stance == AT_RISK else stance
        self._stances = tuple(float(each == stance) for each in STANCES) if stance else ()

    def score(self, candidates):
        self.batches.append(list(candidates))
        for candidate in candidates:
            if "poison" in candidate.before + candidate.after:
                raise RuntimeError(f"cannot take {candidate.before}")
        return [
            Judgement(self._senses(each), self._categories, self._stances, 0.5, self.version) for each in candidates
        ]

    def _senses(self, candidate):
        return tuple(self._score * (self._meaning in (None, meaning)) for meaning in candidate.meanings or [None])


def flag_of(post_id, text, stance="self", **post):
    return Detector(FixedScorer(stance=stance)).detect([Post(post_id, {"text": text}, **post)])[0]


def verdict(post_id="1", answer="literal", *, minute=0, reviewer="ana", sentence="🌱 pull that weed", **fields):
    start = sentence.index("weed")
    said = {"verdict": answer, "category": "substances" if answer == "euphemistic" else None}
    who = {"reviewer": reviewer, "reviewed_at": f"2026-03-04T10:{minute:02}:00Z"}
    span = {"post_id": post_id, "sentence": sentence, "start": start, "end": start + 4, "text": "weed"}
    return Feedback.model_validate(said | who | span | fields)
