"""The agent: take a batch, decide, publish, and only then acknowledge."""

import asyncio
import os
from dataclasses import asdict
from typing import Any, NoReturn

from jointedi_agents.cache.scorer import CachedScorer
from jointedi_agents.logs import describe, log
from jointedi_agents.settings import BatchSettings
from jointedi_agents.stream.deciding import Decider, Incoming, Outgoing
from jointedi_agents.stream.live_lexicon import LiveLexicon
from jointedi_agents.stream.publishing import publish
from jointedi_core.batches import batches_by_size
from jointedi_core.detector import Detector
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.judging import Outcome, Tally
from jointedi_core.policy import Policy

# Flags can be a hundred times the size of their posts, and a batch holds all of its own at once.
_BATCH_BYTES = 2**20
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 2.0


class Agent:
    def __init__(
        self, decider: Decider, scorer: CachedScorer, lexicon: LiveLexicon, policy: Policy, batch: BatchSettings
    ) -> None:
        self.lexicon = lexicon
        self._decider = decider
        self._scorer = scorer
        self._policy = policy
        self._batch = batch
        self._tally = Tally()
        self._reported = 0
        self._pause_seconds = _FIRST_PAUSE_SECONDS

    async def consume(self, stream: Any) -> None:
        try:
            # `take` acknowledges even a batch that raised.
            async for events in stream.noack_take(self._batch.batch_records, within=self._batch.batch_seconds):
                for part in batches_by_size(events, lambda event: len(event.message.value or b""), _BATCH_BYTES):
                    await self.handle(stream, part)
        except JointEDIError as error:
            end_process(str(error))
        except Exception as error:
            # Faust would restart the agent, and go on to commit past this batch.
            end_process(f"Unexpected {describe(error)}")

    async def handle(self, stream: Any, events: list[Any]) -> None:
        outcomes, outgoing = await self._decide([event.message for event in events])
        await publish(stream.app.producer, outgoing, self._pause)
        for event in events:
            await stream.ack(event)
        for outcome in outcomes:
            self._tally.add(outcome)
        self._pause_seconds = _FIRST_PAUSE_SECONDS

    def report(self) -> None:
        if self._tally.records != self._reported:
            self._reported = self._tally.records
            log.info("Totals", **asdict(self._tally), cached=self._scorer.hits, scored=self._scorer.scored)

    async def _decide(self, records: list[Incoming]) -> tuple[list[Outcome], list[Outgoing]]:
        while True:
            detector = Detector(self._scorer, self.lexicon.current, self._policy)
            try:
                return await asyncio.to_thread(self._decider.decide, detector, records)
            except ScorerUnavailable as error:
                await self._pause(str(error))

    async def _pause(self, cause: str) -> None:
        log.warning("Holding the batch, and trying again", cause=cause)
        await asyncio.sleep(self._pause_seconds)
        self._pause_seconds = min(2 * self._pause_seconds, _LONGEST_PAUSE_SECONDS)


def end_process(reason: str) -> NoReturn:
    """At once, so that nothing more is committed."""
    log.critical("Stopping; uncommitted posts will be read again", cause=reason)
    os._exit(1)
