"""Disguising a Chinese term as people do."""

import random
from collections import defaultdict
from collections.abc import Iterable

from jointedi_core.text.patterns import HAN
from jointedi_core.text.sounds import sounds_of


class Homophones:
    def __init__(self, texts: Iterable[str]) -> None:
        """Stand-ins are drawn from the characters of `texts`."""
        self._by_sound: defaultdict[object, list[str]] = defaultdict(list)
        for character in sorted({han for text in texts for han in HAN.findall(text)}):
            self._by_sound[sounds_of(character)].append(character)

    def cloaked(self, term: str, rng: random.Random) -> str:
        """With some of its characters, and at least one, changed for a homophone or an emoji."""

        def stand_in(character: str) -> str:
            alike = self._by_sound.get(sounds_of(character), [])
            return rng.choice(alike) if alike and rng.random() < 0.7 else chr(rng.randrange(0x1F330, 0x1F4FF))

        surely = rng.randrange(len(term))
        return "".join(stand_in(each) if at == surely or rng.random() < 0.4 else each for at, each in enumerate(term))
