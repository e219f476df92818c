"""Import, export and erase moderators' verdicts and decisions."""

import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer
from pydantic import Field

from jointedi.cli.output import complain, write_for_spreadsheets
from jointedi.cli.post_files import SOME_RECORDS_FAILED
from jointedi.cli.sent_output import report_sent
from jointedi_agents.forward.settings import LedgerFolderSettings
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_core.batches import batches_by_size
from jointedi_core.errors import JointEDIError, UnreadableRecord, UsageError
from jointedi_core.settings import EncodingSettings, Settings, StoreSettings

if TYPE_CHECKING:
    from jointedi_core.feedback.records import Erasure, Feedback
    from jointedi_core.feedback.store import FeedbackStore

_AT_ONCE = 5_000
_TELL_OTHER_STORES = "Give --broker too, so that any other store hears of it."


class ExportSettings(Settings):
    file_format: Literal["jsonl", "csv", "label-studio", "parquet"] = Field(
        "jsonl", alias="as", description="The kind of file."
    )
    records: Literal["verdicts", "decisions", "flags"] = Field("verdicts", description="What to export.")


def import_file(
    file: Annotated[Path, typer.Argument(help="CSV, JSON Lines or Label Studio's JSON; - is stdin.")],
    encoding: EncodingSettings,
    settings: StoreSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
) -> None:
    """Add a file's verdicts to the store; with --broker, to the topic too."""
    from jointedi_core.feedback.files import read_feedback
    from jointedi_core.feedback.store import open_store

    read = new = failed = 0

    def records() -> "Iterator[Feedback | Erasure]":
        nonlocal failed
        for place, held in read_feedback(file, encoding.encoding):
            if isinstance(held, str):
                failed += 1
                complain(f"{file}, {place.place}: {held}.")
            else:
                if any(record.type != "erasure" and record.cuts_a_word for record in held):
                    complain(f"{file}, {place.place}: the span cuts a word; check `start`, which counts from 0.")
                yield from held

    _tell_if_new(settings)
    store = open_store(settings)
    for batch in batches_by_size(records(), lambda _: 1, _AT_ONCE):
        read, new = read + len(batch), new + store.add(batch)
        admitted = (
            r for r in batch if r.type == "erasure" or store.admits(r.post_id, r.author_id, r.reviewed_at.timestamp())
        )
        _publish(admitted, kafka, topics)
    print(f"Read {read:,} verdicts, of which {new:,} were new.")
    if not kafka.is_given:
        complain(f"They are only in {settings.store_path}. Give --broker to publish them to other stores too.")
    if failed:
        raise typer.Exit(SOME_RECORDS_FAILED)


def export(options: ExportSettings, settings: StoreSettings, kafka: KafkaSettings, topics: TopicSettings) -> None:
    """Write the latest verdicts, or the desk's decisions or flags; with --broker, after reading the topic."""
    from jointedi_core.feedback.files import write_feedback

    if options.records != "verdicts" and options.file_format not in ("jsonl", "parquet"):
        raise UsageError(f"Export {options.records} --as jsonl or parquet.")
    if options.file_format == "parquet" and sys.stdout.isatty():
        raise UsageError(f"Parquet is not for a terminal; add > {options.records}.parquet.")
    store = current_store(settings, kafka, topics)
    if options.records == "verdicts" and options.file_format != "parquet":
        write_feedback(store.verdicts(also_without_text=True), options.file_format, sys.stdout.buffer)
    else:
        from jointedi_agents.review.exports import export_records

        export_records(store, options.records, sys.stdout.buffer, as_parquet=options.file_format == "parquet")


def proposals(settings: StoreSettings, kafka: KafkaSettings, topics: TopicSettings) -> None:
    """Write the terms that reviewers proposed, as rows for your lexicon."""
    from jointedi_core.lexicon.rows import new_entry, write_entries

    proposed = current_store(settings, kafka, topics).proposals()
    meanings = {(each.marked.lower(), each.category): each.meaning for each in reversed(proposed)}
    rows = ({"term": term, "category": category, "meaning": said} for (term, category), said in meanings.items())
    write_for_spreadsheets()
    write_entries((new_entry(row | {"source": "proposed in review"}) for row in rows), sys.stdout)


def erase(
    settings: StoreSettings,
    ledgers: LedgerFolderSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    post: Annotated[str | None, typer.Option(help="A post's id.")] = None,
    author: Annotated[str | None, typer.Option(help="An author's id.")] = None,
) -> None:
    """Erase all that the store and ledgers hold of one post or author; with --broker, from all."""
    from jointedi_core.feedback.records import parse_record
    from jointedi_core.feedback.store import open_store

    try:
        erasure = parse_record(
            {"type": "erasure", "erased_at": datetime.now(UTC), "post_id": post, "author_id": author}
        )
    except UnreadableRecord:
        raise UsageError("Give one id, with either --post or --author.") from None
    if not settings.store_path.exists():
        # To erase from a new, empty store would seem to succeed.
        if settings.feedback_store or not (kafka.is_given or ledgers.ledger_paths):
            raise no_store(settings)
        _publish([erasure], kafka, topics)
        being_read = _erase_from_ledgers([cast("Erasure", erasure)], ledgers)
        others = "Those that read the topic will erase it." if kafka.is_given else _TELL_OTHER_STORES
        print(f"There is no store at {settings.store_path}. {others}")
        _tell_of_old_pages(being_read)
        return
    store = open_store(settings)
    erasures = store.spelt_out(cast("Erasure", erasure))
    # Counted now, since a review server on this store may hear of it from the topic before we go on.
    verdicts, flagged = store.held_of(each.post_id for each in erasures if each.post_id)
    # The topic first: were that to fail afterwards, the store could no longer name the author's posts.
    _publish(erasures, kafka, topics)
    store.add(erasures)
    being_read = _erase_from_ledgers(erasures, ledgers)
    if not store.database.drop_old_pages():
        being_read.append(settings.store_path)
    counts = {"flagged post": flagged, "verdict": verdicts}
    if erased := [f"{count:,} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]:
        print(f"Erased {' and '.join(erased)} from {settings.store_path}.")
    else:
        print(f"{settings.store_path} held nothing under that id, and will keep out what arrives late.")
    if not kafka.is_given:
        print(_TELL_OTHER_STORES)
    _tell_of_old_pages(being_read)


def _erase_from_ledgers(erasures: "list[Erasure]", settings: LedgerFolderSettings) -> list[Path]:
    """Returns those whose old pages a reader still holds."""
    from jointedi_agents.forward.decisions.ledger import DecisionLedger
    from jointedi_agents.forward.ledger import NoticeLedger

    being_read = []
    for path in (*settings.ledger_paths, *settings.decision_ledger_paths):
        ledger = NoticeLedger(path) if path in settings.ledger_paths else DecisionLedger(path)
        ledger.erase(erasures)
        if not ledger.drop_old_pages():
            being_read.append(path)
        print(f"{path} no longer holds it, and its forwarder will not send it.")
    return being_read


def _tell_of_old_pages(being_read: list[Path]) -> None:
    if names := " and ".join(map(str, being_read)):
        raise JointEDIError(f"It is erased, but an old copy stays on disk while a program reads {names}; try again.")


def current_store(settings: StoreSettings, kafka: KafkaSettings, topics: TopicSettings) -> "FeedbackStore":
    from jointedi_agents.service.logs import configure_logs
    from jointedi_core.feedback.store import open_store

    if settings.feedback_store and not settings.feedback_store.exists() and not kafka.is_given:
        raise no_store(settings)
    _tell_if_new(settings)
    store = open_store(settings)
    if kafka.is_given:
        from jointedi_agents.kafka.feedback import catch_up

        configure_logs()
        catch_up(kafka, topics.feedback_topic, store.add)
    return store


def no_store(settings: StoreSettings) -> UsageError:
    return UsageError(f"There is no store at {settings.store_path}; check --feedback-store and --state-dir.")


def _tell_if_new(settings: StoreSettings) -> None:
    """Its path may have been mistyped."""
    if not settings.store_path.exists():
        complain(f"There was no store at {settings.store_path}, so this is a new one.")


def _publish(records: "Iterable[Feedback | Erasure]", kafka: KafkaSettings, topics: TopicSettings) -> None:
    if kafka.is_given:
        from jointedi_agents.kafka.feedback import as_messages
        from jointedi_agents.kafka.sending import send_all

        report_sent(send_all(kafka, topics.feedback_topic, as_messages(records)), topics.feedback_topic)


COMMANDS: dict[str, Callable[..., None]] = {
    "import": import_file,
    "export": export,
    "proposals": proposals,
    "erase": erase,
}
