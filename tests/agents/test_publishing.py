import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest
from aiokafka import errors

from jointedi_agents.kafka.settings import TopicSettings
from jointedi_agents.stream.judging import BatchJudge
from jointedi_agents.stream.publishing import Publisher
from jointedi_agents.stream.routing import Router
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError
from jointedi_core.inputs.reader import PostReader
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.outcome import Tally
from jointedi_core.pipeline import Pipeline
from tests.doubles import FixedScorer

MANY_TERMS = b'{"text": "%s"}' % b" ".join(b"weed x%d" % number for number in range(40))


class Producer:
    def __init__(self, refusals):
        """For each topic, the errors that it gives before it takes a record."""
        self.taken, self._refusals = [], {topic: iter(each) for topic, each in refusals.items()}

    async def send(self, topic, key, *_):
        if error := next(self._refusals.get(topic, iter(())), None):
            raise error
        self.taken.append((topic, key))
        return asyncio.sleep(0)


def matched(values, *, heavy_too=True, **topics):
    router = Router(TopicSettings(**topics), with_samples=True)
    router.add_topics_of(Lexicon.packaged())
    judge = BatchJudge(PostReader(), lambda: Pipeline(Detector(FixedScorer())), router)
    place = {"topic": "posts", "partition": 0, "timestamp": 0, "headers": ()}
    records = [SimpleNamespace(**place, offset=n, key=b"%d" % n, value=value) for n, value in enumerate(values)]
    return judge, judge.match(records, heavy_too=heavy_too), Publisher(10**6, router.in_place_of)


def published(values, refusals=None, **topics):
    judge, batch, publisher = matched(values, **topics)
    judge.judge(batch, lambda: None)
    asyncio.run(publisher.publish(producer := Producer(refusals or {}), judge.deliveries(batch)))
    tally = Tally()
    for outcome in batch.outcomes:
        tally.add(outcome)
    return producer.taken, tally


def test_a_record_gets_one_dead_letter_however_many_of_its_flags_are_too_large():
    taken, tally = published([MANY_TERMS] * 2, {"moderation.flags": [errors.MessageSizeTooLargeError] * 160})
    assert taken == [("posts.dead", b"0"), ("posts.dead", b"1")]
    assert (tally.failed, tally.flags) == (2, 0)


def test_an_outage_is_waited_out_and_a_refusal_is_not():
    away = [errors.NotEnoughReplicasError, errors.KafkaConnectionError]
    assert published([b"{"], {"posts.dead": away})[0] == [("posts.dead", b"0")]
    with pytest.raises(JointEDIError, match=r"posts\.dead.*ACLs"):
        published([b"{"], {"posts.dead": [errors.TopicAuthorizationFailedError]})
    with pytest.raises(JointEDIError, match=r"posts\.dead.*max\.message\.bytes"):
        published([b"{"], {"posts.dead": [errors.MessageSizeTooLargeError] * 4})


def test_a_retraction_goes_wherever_a_flag_may_have_gone():
    taken, _ = published([b'{"id": "7", "__deleted": true}'], flags_topic="flags.{severity}")
    assert taken == [(topic, b"7") for topic in ("flags.coded", "flags.plain", "flags.polite", "moderation.samples")]


def test_heavy_records_are_left_for_the_other_lane():
    long, padded = b'{"text": "%s"}' % (b"a " * 2000), b'{"text": "hi", "pad": "%s"}' % (b"a" * 60_000)
    _, batch, _ = matched([MANY_TERMS, b'{"text": "weed"}', long, padded], heavy_too=False)
    assert ([record.offset for record in batch.heavy], len(batch.outcomes)) == ([0, 2, 3], 1)


def test_the_process_ends_even_if_it_cannot_say_why():
    program = """
import sys
from jointedi_agents.service.logs import configure_logs, end_process
configure_logs()
sys.stderr.close()
try:
    end_process("a fault")
finally:
    print("alive")
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
