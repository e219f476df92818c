"""Posts, sorted by their times into the recent ones and the past that they are compared with."""

from collections.abc import Iterable, Iterator

from jointedi_core.discovery.past import Past
from jointedi_core.discovery.recent import Recent, texts_of
from jointedi_core.post import Edit, Event, Post

# How much of a topic is read to learn the past.
PAST_SECONDS = 21 * 86_400


def sort_into(recent: Recent, past: Past, events: Iterable[tuple[Event, float]], since: float) -> None:
    """Each event comes with its time."""

    def older_texts() -> Iterator[str]:
        for event, when in events:
            if when >= since:
                recent.take(event, when)
            elif isinstance(event, Post) and not isinstance(event, Edit):
                yield from (each.text for each in texts_of(event, when))

    past.add(older_texts())
