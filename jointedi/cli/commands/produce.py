from jointedi.cli.post_files import PostFile, PostSource
from jointedi.cli.sent_output import report_sent
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_core.settings import EncodingSettings, MappingSettings


def produce(
    file: PostFile, kafka: KafkaSettings, topics: TopicSettings, encoding: EncodingSettings, mapping: MappingSettings
) -> None:
    """Send a file's records to the posts topic."""
    from jointedi_agents.kafka.sending import as_message, send_all

    source = PostSource(file, mapping, encoding)
    sent = send_all(kafka, topics.posts_topic, (as_message(*record) for record in source.readable()))
    report_sent(sent, topics.posts_topic)
    source.finish()
