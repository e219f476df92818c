import typer

from jointedi.cli.output import printable
from jointedi_agents.forward.settings import SinkSettings
from jointedi_agents.judging.cache.settings import CacheSettings
from jointedi_agents.judging.remote.settings import RemoteSettings
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, ReplicationSettings, TopicSettings
from jointedi_agents.serve.settings import ServeCallerSettings
from jointedi_core.settings import LexiconSettings, ModelSettings


def doctor(
    kafka: KafkaSettings,
    topics: TopicSettings,
    copies: ReplicationSettings,
    group: GroupSettings,
    lexicon: LexiconSettings,
    model: ModelSettings,
    remote: RemoteSettings,
    cache: CacheSettings,
    serve: ServeCallerSettings,
    forwarding: SinkSettings,
) -> None:
    """Check the broker, topics, rights, Redis, worker, model and lexicon, and name each fix."""
    from jointedi_agents.operating.doctor import examine

    well = True
    for finding in examine(
        kafka, topics, copies.replication, group.group, lexicon, model, remote, cache, serve, forwarding
    ):
        print(f"{'ok' if finding.well else 'FAIL':<6}{finding.name:<9}{printable(finding.said)}", flush=True)
        well &= finding.well
    raise typer.Exit(0 if well else 1)
