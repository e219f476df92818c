"""The store's flags, verdicts and decisions, for analysts."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, BinaryIO, Literal

import orjson
from pydantic import BaseModel

from jointedi_agents.review.desk import open_tables
from jointedi_core.feedback.post_decision import PostDecision
from jointedi_core.feedback.records import Feedback
from jointedi_core.feedback.store import FeedbackStore
from jointedi_core.flag import FLAG_FIELDS, Flag
from jointedi_core.parquet import write_rows
from jointedi_core.stored import stored_flag

Records = Literal["verdicts", "decisions", "flags"]


def export_records(store: FeedbackStore, records: Records, file: BinaryIO, *, as_parquet: bool) -> None:
    columns, rows = _table(store, records)
    if as_parquet:
        write_rows(rows, columns, file)
    else:
        file.writelines(orjson.dumps(row, dict, orjson.OPT_UTC_Z | orjson.OPT_APPEND_NEWLINE) for row in rows)


def _table(store: FeedbackStore, records: Records) -> tuple[dict[str, Any], Iterator[dict[str, Any]]]:
    if records == "verdicts":
        return _columns(Feedback), (each.model_dump() for each in store.verdicts(also_without_text=True))
    open_tables(store)
    if records == "decisions":
        stored = store.database.rows_of("post_decisions", "record")
        return _columns(PostDecision), (PostDecision.model_validate_json(record).model_dump() for (record,) in stored)
    columns = {field.name: field.type for field in fields(Flag)} | {"flagged_at": datetime}
    return columns, (_flag_row(*row) for row in store.database.rows_of("flags", "record, seen_at"))


def _columns(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _flag_row(record: str, seen_at: float) -> dict[str, Any]:
    flag = stored_flag(record)
    return {name: getattr(flag, name) for name in FLAG_FIELDS} | {"flagged_at": datetime.fromtimestamp(seen_at, UTC)}
