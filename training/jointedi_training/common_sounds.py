"""Prints jointedi_core/text/common-sounds.txt: on each line a syllable, then those that follow it by chance."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from jointedi_core.lexicon.by_sound import is_gibberish
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.text.characters import legible
from jointedi_core.text.patterns import HAN
from jointedi_core.text.sounds import sounds_of
from jointedi_training.datasets.jsonl import read_pool

_FEWEST_POSTS = 2


def common_sounds(texts: Iterable[str], lexicon: Lexicon) -> dict[str, list[str]]:
    posts: Counter[tuple[str, str]] = Counter()
    for text in set(map(legible, texts)):
        # A term's own uses are no chance.
        terms = {
            at for match in lexicon.matcher.find(text) if not match.by_sound for at in range(match.start, match.end)
        }
        han = {character.start() for character in HAN.finditer(text)} - terms
        pairs = (at for at in han if at + 1 in han and is_gibberish(text, at, at + 2))
        posts.update({(sounds_of(text[at])[0][0], sounds_of(text[at + 1])[0][0]) for at in pairs})
    following = defaultdict(list)
    for first, second in sorted(pair for pair, count in posts.items() if count >= _FEWEST_POSTS):
        following[first].append(second)
    return following


if __name__ == "__main__":
    for syllable, others in common_sounds(read_pool(Path(sys.argv[1]), "zh").values(), Lexicon.packaged()).items():
        print(syllable, *others)
