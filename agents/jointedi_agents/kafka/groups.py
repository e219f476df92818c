"""Keeping a trial's records out of the topics of the agents in service."""

from contextlib import suppress

from jointedi_agents.kafka.connection import CLIENT_ID, admin_client, consumer_client
from jointedi_agents.kafka.settings import GroupSettings, KafkaSettings, TopicSettings
from jointedi_agents.kafka.topics import partitions_of
from jointedi_core.errors import JointEDIError


def refuse_default_topics_for_a_trial(kafka: KafkaSettings, topics: TopicSettings, group: str) -> None:
    """A trial is a new group, with a name of its own, on posts that other agents are reading now.

    A group that has ever committed is never refused, so no trial can keep production from starting.
    """
    unnamed = [key for key in ("flags_topic", "dead_topic", "samples_topic") if key not in topics.model_fields_set]
    if not unnamed or group == GroupSettings().group:
        return
    with consumer_client(kafka, group) as consumer:
        if any(consumer.committed(each) is not None for each in partitions_of(consumer, topics.posts_topic)):
            return
    if others := _groups_judging(kafka, topics.posts_topic) - {group}:
        options = " ".join(f"--{key.replace('_', '-')} {group}.{key.removesuffix('_topic')}" for key in unnamed)
        raise JointEDIError(
            f"The group {min(others)} already judges {topics.posts_topic}, and the new group {group} could write "
            f"among its records; name each topic, such as {options}."
        )


def _groups_judging(kafka: KafkaSettings, topic: str) -> set[str]:
    """The groups whose members are agents that read the topic. Those that we may not describe are left out."""
    with suppress(JointEDIError), admin_client(kafka) as admin:
        names = [group["group_id"] for group in admin.list_groups() if group["protocol_type"] == "consumer"]
        return {
            name
            for name, group in (admin.describe_groups(names) if names else {}).items()
            for member in group["members"]
            if member["client_id"] == CLIENT_ID and topic in (member["member_metadata"] or {}).get("topics", ())
        }
    return set()
