"""Publishing until the broker has confirmed every record."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Any

from aiokafka import errors
from faust.exceptions import ProducerSendError

from jointedi_agents.judging.processor_time import charged_to
from jointedi_agents.kafka.rights import NoRight
from jointedi_agents.service.logs import log
from jointedi_agents.service.retrying import patiently
from jointedi_agents.stream.routing import Delivery
from jointedi_core.batches import batches_within
from jointedi_core.errors import JointEDIError, Unavailable

# Flags can be a hundred times the size of their posts, so they are written out a part at a time.
_PART_BYTES = 2**20
# The most that Kafka's framing adds, for a record that is alone in its partition and has the longest topic name.
_FRAMING_BYTES = 400
_TOO_LARGE = (errors.MessageSizeTooLargeError, errors.RecordListTooLargeError)
Replace = Callable[[Delivery], Delivery | None]
# A delivery and its size in a request.
_Sized = tuple[Delivery, int]


class Publisher:
    """Sends no request larger than `request_bytes`. All that use one producer must share one publisher."""

    def __init__(self, request_bytes: int, in_place_of: Replace) -> None:
        """`in_place_of` says what to send for a record that is too large."""
        self._request_bytes = request_bytes
        self._in_place_of = in_place_of
        # aiokafka puts all that waits for one broker into one request, however large that grows.
        self._turn = asyncio.Lock()

    async def publish(self, producer: Any, deliveries: Iterable[Delivery]) -> None:
        """Waits out any outage. Raises JointEDIError for a refusal that no retry can mend."""
        parts = batches_within(map(_sized, deliveries), lambda each: each[1], min(_PART_BYTES, self._request_bytes))
        while part := _written_out(parts):
            replacements: list[Delivery] = []
            await patiently(self._send, producer, part, replacements)
            if replacements:
                await self.publish(producer, replacements)

    async def _send(self, producer: Any, waiting: list[_Sized], replacements: list[Delivery]) -> None:
        """Leaves in `waiting` what is still to be sent, and raises Unavailable if there is any."""
        failed = [pair for pair in zip(waiting, await self._errors(producer, waiting), strict=True) if pair[1]]
        waiting.clear()
        for sized, error in failed:
            delivery, topic = sized[0], sized[0].outgoing.topic
            if delivery.optional:
                log.warning("A record for the samples topic was dropped", topic=topic, cause=type(error).__name__)
                continue
            # The broker refuses a whole batch for its largest record, so each is tried alone.
            if isinstance(error, _TOO_LARGE) and not (error := (await self._errors(producer, [sized]))[0]):
                continue
            cause = f"Kafka did not take a record for {topic} ({type(error).__name__})"
            if isinstance(error, _TOO_LARGE):
                replacements += filter(None, [self._in_place_of(delivery)])
            elif isinstance(error, errors.TopicAuthorizationFailedError):
                raise NoRight("WRITE", f"the topic {topic}")
            elif _is_lasting(error):
                raise JointEDIError(f"{cause}; run `jointedi doctor`, and check the topic's settings.")
            else:
                waiting.append(sized)
        if waiting:
            raise Unavailable(cause)

    async def _errors(self, producer: Any, part: list[_Sized]) -> list[BaseException | None]:
        async with self._turn:
            with charged_to("publishing"):
                confirmations = [await self._enqueue(producer, *sized) for sized in part]
            results = await asyncio.gather(*confirmations, return_exceptions=True)
        return [result if isinstance(result, BaseException) else None for result in results]

    async def _enqueue(self, producer: Any, delivery: Delivery, size: int) -> Awaitable[Any]:
        """Sending only enqueues. What it returns says whether the record arrived."""
        topic, key, value, headers = delivery.outgoing
        try:
            if size > self._request_bytes:
                raise errors.MessageSizeTooLargeError
            return await producer.send(topic, key, value, None, None, headers)
        except (ProducerSendError, errors.KafkaError) as error:
            refused = asyncio.get_running_loop().create_future()
            refused.set_exception(error.__cause__ or error)
            return refused


@charged_to("publishing")
def _written_out(parts: Iterator[list[_Sized]]) -> list[_Sized] | None:
    return next(parts, None)


def _sized(delivery: Delivery) -> _Sized:
    _, key, value, headers = delivery.outgoing
    size = _FRAMING_BYTES + len(key or b"") + len(value or b"")
    for name, header in headers:
        size += len(name) + len(header)
    return delivery, size


def _is_lasting(error: BaseException | None) -> bool:
    is_known = isinstance(error, errors.BrokerResponseError) and not isinstance(error, errors.UnknownError)
    return is_known and not getattr(error, "retriable", True)
