"""`jointedi run` with the fault that the drill exists to catch: acknowledging before publishing."""

from typing import Any

from jointedi.cli.main import main
from jointedi_agents.stream.agent import Agent
from jointedi_agents.stream.faust_overrides import acknowledge


async def _acknowledge_first(self: Agent, stream: Any, events: list[Any]) -> None:
    records = [event.message.value.records for event in events]
    for event in events:
        await acknowledge(stream, event)
    await self._pass(stream, [record for own in records for record in own], heavy_lane=True)


if __name__ == "__main__":
    Agent.handle = _acknowledge_first  # type: ignore[method-assign]
    main()
