"""Agents in processes of their own."""

import multiprocessing
import os
import signal
from dataclasses import replace
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from threading import Thread

from jointedi_agents.service.logs import configure_logs
from jointedi_agents.stream.all_settings import StreamSettings
from jointedi_core.errors import JointEDIError


def start_agent(settings: StreamSettings, *, quiet: bool = False) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_run_agent, args=(settings, quiet), daemon=True)
    process.start()
    return process


def run_agents(settings: StreamSettings, count: int) -> int:
    """When one ends all do, so that a supervisor sees it. Returns the exit status."""
    first_port = settings.metrics.metrics_port
    ports = [{"metrics_port": first_port and first_port + index} for index in range(count)]
    agents = [start_agent(replace(settings, metrics=settings.metrics.model_copy(update=port))) for port in ports]

    running = list(agents)

    def stop_all(*_: object) -> None:
        # Once each: a second signal could catch an agent on its way out.
        while running:
            running.pop().terminate()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, stop_all)
    wait([agent.sentinel for agent in agents])
    stop_all()
    for agent in agents:
        agent.join()
    return int(any(agent.exitcode for agent in agents))


def _run_agent(settings: StreamSettings, quiet: bool) -> None:
    # Faust is slow to import, and the parent has no use for it.
    from jointedi_agents.stream.app import run_stream

    Thread(target=_end_with_parent, daemon=True).start()
    configure_logs(quiet=quiet)
    try:
        run_stream(settings)
    except JointEDIError as error:
        raise SystemExit(f"jointedi: {error}") from None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
