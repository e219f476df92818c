"""Whole posts, for a sink whose receiver would show a fragment in place of the post."""

from collections.abc import Callable

from jointedi_agents.kafka.connection import consumer_client
from jointedi_agents.kafka.past_posts import NoSuchPost, post_behind
from jointedi_agents.kafka.settings import KafkaSettings
from jointedi_agents.service.logs import log
from jointedi_core.errors import JointEDIError, Unavailable
from jointedi_core.flag import Flag
from jointedi_core.inputs.reader import PostReader
from jointedi_core.post import Post

# None where the post is no longer to be had. Raises Unavailable.
WholePost = Callable[[Flag], Post | None]
# The consumer fetches ahead, and a broker holds a fetch past the topic's end for this long.
_FETCH_WAIT_MS = 10


def from_topic(kafka: KafkaSettings, topic: str, reader: PostReader) -> WholePost:
    def whole(flag: Flag) -> Post | None:
        try:
            with consumer_client(kafka, fetch_max_wait_ms=_FETCH_WAIT_MS) as consumer:
                return post_behind(flag, consumer, topic, reader)
        except NoSuchPost as reason:
            log.warning("Sending an excerpt in place of the post", flag_id=flag.flag_id, cause=str(reason))
            return None
        except JointEDIError as problem:
            raise Unavailable(f"The whole post cannot be read from {topic}. {problem}") from None

    return whole
