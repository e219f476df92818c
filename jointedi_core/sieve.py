"""The terms and the signs of risk in a batch of posts.

Each step runs over all texts before the next begins, and objects are built only for a text in which something is found.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from jointedi_core.batches import batches_by_size
from jointedi_core.errors import UnreadableRecord
from jointedi_core.lexicon.match import Match
from jointedi_core.lexicon.matcher import Examined, Matcher
from jointedi_core.limits import POST_CHARACTERS
from jointedi_core.post import Post
from jointedi_core.risk_screen import RiskScreen
from jointedi_core.text.direction import Shown, as_shown

# What is sifted at once. A larger batch is no quicker, and holds more memory.
BATCH_CHARACTERS = 40_000


class Spotted(NamedTuple):
    """A match in one field of a post, which may have been set aside. Its span is in the text as it is shown."""

    field: str
    shown: Shown
    match: Match


@dataclass(slots=True)
class Sifted:
    """Of one post: field by field, its terms and then the sentences that the screen passes."""

    spotted: list[Spotted] = field(default_factory=list)
    # A text held so many possible terms that only a part was looked at.
    cut_short: bool = False


def sift(posts: Sequence[Post], matcher: Matcher, screen: RiskScreen) -> Iterator[tuple[int, Sifted]]:
    """Each post in which anything is found, by its place, in order. No post's result depends on the others.

    Raises UnreadableRecord, before any work, if a post is too long.
    """
    sizes = [post.characters for post in posts]
    if sizes and max(sizes) > POST_CHARACTERS:
        raise UnreadableRecord(f"its text is longer than the limit of {POST_CHARACTERS:,} characters")
    for places in batches_by_size(range(len(posts)), sizes.__getitem__, BATCH_CHARACTERS):
        yield from _sift_batch(posts, places, matcher, screen).items()


def _sift_batch(posts: Sequence[Post], places: list[int], matcher: Matcher, screen: RiskScreen) -> dict[int, Sifted]:
    fields, texts = [], []
    for place in places:
        for name, text in posts[place].texts.items():
            fields.append((place, name))
            texts.append(as_shown(text))
    folding = matcher.fold(texts)
    examined = matcher.examine_all(folding, lambda key: posts[fields[key][0]].languages)
    sentences = screen.passed(folding)
    sifted: defaultdict[int, Sifted] = defaultdict(Sifted)
    for key in sorted({*examined, *sentences}):
        place, name = fields[key]
        terms, cut_short = examined.get(key) or Examined()
        shown, own = Shown(posts[place].texts[name]), sifted[place]
        own.spotted += [Spotted(name, shown, match) for match in (*terms, *sentences.get(key, ()))]
        own.cut_short |= cut_short
    return sifted
