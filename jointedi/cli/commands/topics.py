from jointedi_agents.kafka.settings import KafkaSettings, NewTopicSettings, TopicSettings
from jointedi_core.settings import LexiconSettings


def topics(kafka: KafkaSettings, names: TopicSettings, shape: NewTopicSettings, lexicon: LexiconSettings) -> None:
    """Create the topics that do not exist yet."""
    from jointedi_agents.kafka.topics import create_topics, output_topics
    from jointedi_core.lexicon.loading import load_lexicon

    wanted = {
        names.posts_topic,
        names.feedback_topic,
        names.samples_topic,
        names.decisions_topic,
        *output_topics(names, load_lexicon(lexicon)),
    }
    created = create_topics(kafka, wanted, shape)
    for name in sorted(wanted):
        print(f"{'created' if name in created else 'exists':<8}{name}")
