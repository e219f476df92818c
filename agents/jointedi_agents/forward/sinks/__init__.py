"""One file for each kind of receiver. docs/forwarding.md says how to add one."""

from collections.abc import Callable

from jointedi_agents.forward.settings import SinkName, SinkSettings
from jointedi_agents.forward.sink import Sink
from jointedi_agents.forward.sinks.coop import CoopSink
from jointedi_agents.forward.sinks.osprey import OspreySink
from jointedi_agents.forward.sinks.ozone import OzoneSink
from jointedi_agents.forward.sinks.webhook import WebhookSink
from jointedi_agents.forward.whole_posts import WholePost
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_core.errors import UsageError


def open_sink(settings: SinkSettings, kafka: KafkaSettings, whole_post: WholePost = lambda _: None) -> Sink:
    sinks: dict[SinkName, Callable[[SinkSettings], Sink]] = {
        "webhook": WebhookSink,
        "osprey": lambda settings: OspreySink(settings, kafka),
        "coop": lambda settings: CoopSink(settings, whole_post),
        "ozone": OzoneSink,
    }
    if not settings.sink:
        raise UsageError(f"Name the kind of receiver with --sink: {', '.join(sinks)}.")
    return sinks[settings.sink](settings)
