from pydantic import Field

from jointedi.cli.output import printable
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_core.errors import JointEDIError
from jointedi_core.settings import Settings


class CanarySettings(Settings):
    wait_seconds: float = Field(30, gt=0, le=3600, description="How long to wait for the answers.")


def canary(options: CanarySettings, kafka: KafkaSettings, topics: TopicSettings) -> None:
    """Send a post through each partition, and wait for the agents and the model to answer."""
    from jointedi_agents.kafka.canary import send_canaries

    silent = []
    for partition, seconds, record in send_canaries(kafka, topics, options.wait_seconds):
        if record:
            versions = f"model {record.get('model_version')}, lexicon {record.get('lexicon_version')}"
            print(printable(f"partition {partition}: answered in {seconds:.2f} s by {versions}"))
        else:
            silent.append(str(partition))
    if silent:
        raise JointEDIError(
            f"No answer from partition {', '.join(silent)} in {options.wait_seconds:g} s; "
            "start `jointedi run`, or see `jointedi doctor` for its model and its lag."
        )
