"""The whole pipeline with no broker: records go in, and what a moderator would have before them can be asked."""

import json

from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader
from jointedi_core.pipeline import Pipeline
from jointedi_core.retraction import Retraction
from jointedi_core.standing import fate_of
from tests.doubles import FixedScorer


class Platform:
    def __init__(self, scorer=None, sample_share=0):
        self._pipeline = Pipeline(Detector(scorer or FixedScorer()), sample_share)
        self._reader = PostReader()
        self._offset = 0
        self.effects = []

    def send(self, *records, key=None):
        """Returns the effects of these records alone. None is a tombstone."""
        readings = []
        for record in records:
            self._offset += 1
            source = {"topic": "posts", "partition": 0, "offset": self._offset, "timestamp": 1_780_000_000_000}
            value = record if isinstance(record, bytes | None) else json.dumps(record).encode()
            readings.append(self._reader.read_record(value, key and key.encode(), source))
        effects = [effect for outcome in self._pipeline.process(readings) for effect in outcome.effects]
        self.effects += effects
        return effects

    def standing(self):
        """The terms of the flags that nothing has withdrawn, each flag once."""
        retractions = [effect for effect in self.effects if isinstance(effect, Retraction)]
        flags = (effect for effect in self.effects if isinstance(effect, Flag))
        terms = {flag.flag_id: flag.term for flag in flags if fate_of(flag, retractions).stands}
        return sorted(terms.values())
