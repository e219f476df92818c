"""Publishing until the broker has confirmed every record."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError
from faust.exceptions import ProducerSendError

from jointedi_agents.logs import log
from jointedi_agents.stream.deciding import Outgoing


async def publish(producer: Any, outgoing: Sequence[Outgoing], pause: Callable[[str], Awaitable[None]]) -> None:
    """Only what failed is sent again, after `pause`, which may raise to give up."""
    # A record gets one dead letter, however many of its flags are too large.
    replaced: set[int] = set()
    while outgoing:
        confirmations = [await _enqueue(producer, record) for record in outgoing]
        results = await asyncio.gather(*confirmations, return_exceptions=True)
        failed = [(record, error) for record, error in zip(outgoing, results, strict=True) if _failed(error)]
        outgoing = []
        for record, error in failed:
            if record.optional:
                log.warning("A sample was dropped", topic=record.topic, cause=type(error).__name__)
                continue
            # The broker refuses a whole batch for its largest record, so each is tried alone.
            if _too_large(error) and (error := await _send_alone(producer, record)) is None:
                continue
            if not (record.fallback and _too_large(error)):
                outgoing.append(record)
            elif id(record.fallback) not in replaced:
                replaced.add(id(record.fallback))
                outgoing.append(record.fallback)
            cause = f"Kafka did not take a record for {record.topic} ({type(error).__name__})"
        if outgoing:
            await pause(cause)


def _failed(result: object) -> bool:
    return isinstance(result, BaseException)


def _too_large(error: object) -> bool:
    return isinstance(error, MessageSizeTooLargeError | RecordListTooLargeError)


async def _enqueue(producer: Any, record: Outgoing) -> Awaitable[Any]:
    """Sending only enqueues. What it returns says whether the record arrived."""
    try:
        return await producer.send(record.topic, record.key, record.value, None, None, record.headers)
    except (ProducerSendError, KafkaError) as error:
        refused = asyncio.get_running_loop().create_future()
        refused.set_exception(error.__cause__ or error)
        return refused


async def _send_alone(producer: Any, record: Outgoing) -> BaseException | None:
    (result,) = await asyncio.gather(await _enqueue(producer, record), return_exceptions=True)
    return result if _failed(result) else None
