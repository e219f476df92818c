"""`lexicon discover`."""

import math
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import Field

from jointedi.cli.output import complain, write_for_spreadsheets
from jointedi.cli.post_files import PostSource
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.rejudging.settings import Moment
from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.categories import CATEGORIES, parse_category
from jointedi_core.errors import UnreadableRecord, UsageError
from jointedi_core.inputs.times import parse_time
from jointedi_core.post import Event, Post
from jointedi_core.settings import EncodingSettings, LexiconSettings, MappingSettings, ModelSettings, Settings

if TYPE_CHECKING:
    from jointedi_core.discovery.proposal import Proposal
    from jointedi_core.discovery.recent import Recent
    from jointedi_core.lexicon.lexicon import Lexicon
    from jointedi_core.scorer import Scorer

Timed = Iterator[tuple[Event, float]]


class DiscoverSettings(Settings):
    baseline: Path | None = Field(None, description="A file of earlier posts, against which new words rise.")
    since: Moment | None = Field(None, description="Compare the posts from then on, such as 2d, with those before.")
    category: list[str] = Field([], description="Only this category.")
    top: int = Field(20, ge=1, le=500, description="Rows; with no past, for each category and language.")


def discover(
    options: DiscoverSettings,
    encoding: EncodingSettings,
    mapping: MappingSettings,
    settings: LexiconSettings,
    model: ModelSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    registry: RegistrySettings,
    file: Annotated[Path | None, typer.Argument(help="Your posts. With --since and no file, the posts topic.")] = None,
) -> None:
    """Propose new code words, as rows for your lexicon."""
    from jointedi_agents.judging.scorers import scorer_for_a_file
    from jointedi_core.discovery.proposal import write_proposals
    from jointedi_core.discovery.recent import Recent
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.loading import load_chosen

    try:
        categories = list(map(parse_category, options.category))
    except ValueError as mistake:
        raise UsageError(f"Bad --category: {mistake}.") from None
    if options.baseline and (options.since or not file):
        raise UsageError("--baseline needs a file of recent posts, and no --since.")
    sources = [PostSource(path, mapping, encoding) for path in (file, options.baseline) if path]
    lexicon = load_lexicon(settings)
    if options.baseline or options.since:
        if own := set(categories) - set(CATEGORIES):
            raise UsageError(f"The model cannot name {min(own)}; leave out --category, or --baseline and --since.")
        since = options.since.timestamp() if options.since else 0
        recent = Recent()
        events: Timed
        if options.baseline:
            events = chain(_events(sources[0], when=since), _events(sources[1], when=since - 1))
        elif sources:
            events = _events(sources[0])
        else:
            _erase_from(recent, kafka, topics)
            events = _from_topic(kafka, topics, mapping, registry, since)
        proposals = _rising(events, since, recent, lexicon, scorer_for_a_file(model), categories, options.top)
    elif sources:
        proposals = _among_known_terms(sources[0], lexicon, load_chosen(model), categories, options.top)
    else:
        raise UsageError("Give a file of posts, or --since to read the posts topic.")
    write_for_spreadsheets()
    write_proposals(proposals, sys.stdout)
    for source in sources:
        source.finish()


def _events(source: PostSource, when: float | None = None) -> Timed:
    """All at `when`, if it is given. Otherwise a post has its own time, and a delete comes after every post."""
    for record, reading in source.readable():
        for event in reading.events:
            if when is not None or not isinstance(event, Post):
                yield event, math.inf if when is None else when
                continue
            try:
                yield event, parse_time(event.created_at or "").timestamp()
            except UnreadableRecord:
                raise UsageError(f"{source.path}, {record.place}: the post has no time; use --baseline.") from None


def _erase_from(recent: "Recent", kafka: KafkaSettings, topics: TopicSettings) -> None:
    from jointedi_agents.kafka.feedback import catch_up
    from jointedi_agents.watch.posts import erasures_to

    catch_up(kafka, topics.feedback_topic, erasures_to(recent.erase))


def _from_topic(
    kafka: KafkaSettings, topics: TopicSettings, mapping: MappingSettings, registry: RegistrySettings, since: float
) -> Timed:
    from jointedi.cli.progress import shown_progress
    from jointedi_agents.kafka.post_reader import open_reader
    from jointedi_agents.watch.posts import retained_events
    from jointedi_core.discovery.comparing import PAST_SECONDS

    with shown_progress() as progress:
        reader = open_reader(mapping, registry)
        yield from retained_events(kafka, topics.posts_topic, reader, max(0, since - PAST_SECONDS), progress)


def _rising(
    events: Timed, since: float, recent: "Recent", lexicon: "Lexicon", scorer: "Scorer", categories: list[str], top: int
) -> list["Proposal"]:
    from jointedi_core.discovery.comparing import sort_into
    from jointedi_core.discovery.new_words import find_new_words
    from jointedi_core.discovery.past import Past

    sort_into(recent, past := Past(), events, since)
    texts = list(recent.texts())
    words = find_new_words(texts, past, lexicon, scorer, top, categories)
    sampled = f", a sample of {recent.share_kept:.0%}," if recent.share_kept < 1 else ""
    print(f"Compared {len(texts):,} recent texts{sampled} with {past.texts:,.0f} earlier ones.", file=sys.stderr)
    if not (texts and past.texts):
        complain("Nothing to propose: that takes both recent posts and earlier ones. Change --since or --baseline.")
    elif not words:
        complain("Nothing to propose: no new word rises among five authors.")
    return [word.as_proposal() for word in words]


def _among_known_terms(
    source: PostSource, lexicon: "Lexicon", scorer: "Scorer", categories: list[str], top: int
) -> list["Proposal"]:
    from rich.console import Console
    from rich.progress import track

    from jointedi_training.discovery.discover import discover_terms

    texts = (text for _, reading in source.readable() for post in reading.posts for text in post.texts.values())
    proposals = discover_terms(
        texts,
        lexicon,
        scorer,
        categories,
        top,
        lambda steps, title: track(steps, title, console=Console(stderr=True), disable=not sys.stderr.isatty()),
    )
    if not proposals:
        complain("Nothing to propose: too few posts use the known terms. Try some tens of thousands, or --baseline.")
    return proposals
