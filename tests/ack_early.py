"""`jointedi run` with the fault that the drill exists to catch: acknowledging before publishing."""

from typing import Any

from jointedi_agents.stream.agent import Agent
from jointedi_agents.stream.faust_overrides import acknowledge
from jointedi_cli.main import main

_handle = Agent.handle


async def _acknowledge_first(self: Agent, stream: Any, events: list[Any]) -> None:
    await acknowledge(stream, events)
    await _handle(self, stream, events)


if __name__ == "__main__":
    Agent.handle = _acknowledge_first  # type: ignore[method-assign]
    main()
