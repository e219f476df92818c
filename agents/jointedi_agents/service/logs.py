"""Logs go to stderr, and hold no post text and no credential."""

import logging
import os
import sys
import traceback
from typing import NoReturn

import structlog

log = structlog.get_logger()


def configure_logs(*, quiet: bool = False) -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[structlog.processors.add_log_level, structlog.processors.TimeStamper("iso"), renderer],
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR if quiet else logging.INFO),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    logging.basicConfig(level=logging.ERROR, handlers=[logging.NullHandler() if quiet else _Libraries()], force=True)
    # aiokafka mentions only in passing that retention has deleted posts that were never read.
    fetcher = logging.getLogger("aiokafka.consumer.fetcher")
    fetcher.setLevel(logging.INFO)
    fetcher.addFilter(lambda record: record.levelno >= logging.ERROR or "out of range" in str(record.msg))


def describe(error: BaseException) -> str:
    """Its type and place, never its message, which may quote a post."""
    frames = traceback.extract_tb(error.__traceback__)
    return f"{type(error).__name__} in {frames[-1].name}, line {frames[-1].lineno}" if frames else type(error).__name__


def end_process(reason: str) -> NoReturn:
    """At once, so that nothing more is committed."""
    try:
        log.critical("Stopping; whatever is not committed will be read again", cause=reason)
    finally:
        # Also when stderr cannot be written, or the agent would live on without its batch.
        os._exit(1)


class _Libraries(logging.Handler):
    """Faust and aiokafka put records into their messages' arguments, so only numbers and types are kept."""

    def emit(self, record: logging.LogRecord) -> None:
        arguments = record.args if isinstance(record.args, tuple) else ()
        kept = [value if isinstance(value, int | float) else type(value).__name__ for value in arguments]
        cause = {"cause": describe(record.exc_info[1])} if record.exc_info and record.exc_info[1] else {}
        log.warning(str(record.msg).partition("\n")[0][:160], library=record.name, values=kept, **cause)
