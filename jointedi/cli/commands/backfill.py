import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jointedi.cli.flag_output import FormatSettings, flag_writer
from jointedi.cli.output import printable
from jointedi.cli.sent_output import report_sent
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.kafka.settings import KafkaSettings, NewTopicSettings, TopicSettings
from jointedi_agents.rejudging.settings import BackfillSettings, StretchSettings
from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.errors import UsageError
from jointedi_core.flag import Flag
from jointedi_core.policy import Policy
from jointedi_core.settings import LexiconSettings, MappingSettings, ModelSettings, StoreSettings

if TYPE_CHECKING:
    from jointedi_agents.rejudging.backfill import BackfillCounts

_TERMS_SHOWN = 10


def backfill(
    times: StretchSettings,
    options: BackfillSettings,
    output: FormatSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    new_topics: NewTopicSettings,
    store: StoreSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    remote: RemoteSettings,
    cache: CacheSettings,
) -> None:
    """Judge past posts again, and publish the flags that are new."""
    from jointedi.cli.progress import shown_progress
    from jointedi_agents.judging.scorers import open_model, with_cache
    from jointedi_agents.kafka.post_reader import open_reader
    from jointedi_agents.kafka.topics import create_topics, output_topics
    from jointedi_agents.rejudging.backfill import Backfill, TermPipeline, terms_named
    from jointedi_agents.rejudging.stretch import Stretch
    from jointedi_agents.service.logs import configure_logs
    from jointedi_core.detector import Detector
    from jointedi_core.lexicon.history import LexiconHistory
    from jointedi_core.lexicon.loading import load_lexicon

    if not times.since:
        raise UsageError("Say how far back to go, as --since 7d, --since 2026-03-04 or --since earliest.")
    configure_logs()
    policy.check_names(entries := load_lexicon(lexicon))
    terms = terms_named(options.term, entries)
    stretch = Stretch(kafka, topics.posts_topic, times, open_reader(mapping, registry))
    scorer = with_cache(open_model(model, remote), cache)
    sent = []

    def show(flags: Iterator[Flag]) -> None:
        write = flag_writer(output.chosen, retractions=False)
        for flag in flags:
            write(flag)
        sys.stdout.flush()

    def publish(flags: Iterator[Flag]) -> None:
        sent.append(job.publish(flags))

    with shown_progress() as progress:
        job = Backfill(kafka, topics, store, progress)
        if not options.dry_run:
            # As an agent does before a lexicon goes live.
            create_topics(kafka, output_topics(topics, entries), new_topics)
            LexiconHistory(lexicon.state_dir).keep(entries)
        print(f"Judging {topics.posts_topic} {times}.", file=sys.stderr)
        pipeline = TermPipeline(Detector(scorer, entries, policy), terms)
        counts = job.run(stretch, pipeline, show if options.dry_run else publish)
    scorer.store.flush()
    print(*_summary(counts), sep="\n", file=sys.stderr)
    if options.dry_run:
        print("Nothing was published, as this is a dry run.", file=sys.stderr)
    else:
        report_sent(sent[0], topics.flags_topic)


def _summary(counts: "BackfillCounts") -> Iterator[str]:
    yield str(counts.posts)
    yield (
        f"{counts.new.total():,} are new, {counts.published_before:,} were published before, "
        f"{counts.withdrawn:,} are of posts since edited or deleted, and {counts.erased:,} of erased ones."
    )
    for term, count in counts.new.most_common(_TERMS_SHOWN):
        yield f"{count:>9,}  {printable(term)}"
    if len(counts.new) > _TERMS_SHOWN:
        yield f"{'':>9}  and {len(counts.new) - _TERMS_SHOWN:,} more terms"
