"""Label Studio's JSON: a task for each text, an annotation for each reviewer, a region for each span."""

from collections.abc import Iterator
from typing import Any

from jointedi_core.categories import LITERAL
from jointedi_core.errors import UnreadableRecord
from jointedi_core.feedback.database import key_of
from jointedi_core.feedback.records import Feedback

_OF_THE_POST = ("post_id", "field", "sentence_start", "author_id")
# Label Studio keeps a task's data as it is, and gives annotations its own users and times.
_ORIGINAL = "jointedi"
_PLAIN_ANSWERS = {"literal": "literal", LITERAL: "literal", "identity": "literal", "unclear": "unclear"}


def is_task(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("data"), dict)


def as_task(feedback: Feedback) -> dict[str, Any]:
    start, end = _in_sentence(feedback)
    value = {"start": start, "end": end, "text": feedback.marked, "labels": [_label(feedback)]}
    region = {"from_name": "label", "to_name": "text", "type": "labels", "value": value}
    record = feedback.model_dump(mode="json")
    data = {"text": feedback.sentence, **{name: record[name] for name in _OF_THE_POST}, _ORIGINAL: record}
    return {"data": data, "annotations": [{"result": [region]}]}


def records_of(task: dict[str, Any]) -> list[dict[str, Any]]:
    """The fields of a verdict for each labelled region. Raises UnreadableRecord."""
    try:
        return list(_records(task["data"], task.get("annotations") or []))
    except (KeyError, TypeError, AttributeError, IndexError, ValueError):
        raise UnreadableRecord("it is no Label Studio task with data.text and labels; export as JSON") from None


def _records(data: dict[str, Any], annotations: list[Any]) -> Iterator[dict[str, Any]]:
    text = data["text"]
    post = {"post_id": data.get("id") or f"label-studio-{key_of(text).hex()}"}
    post |= {name: data[name] for name in _OF_THE_POST if data.get(name) is not None}
    original = Feedback.model_validate(data[_ORIGINAL]) if _ORIGINAL in data else None
    for annotation in (annotation for annotation in annotations if not annotation.get("was_cancelled")):
        who = annotation.get("completed_by")
        for value in (region["value"] for region in annotation["result"] if region["type"] == "labels"):
            start, end = _code_points(text, value)
            (label,) = value["labels"]
            known = original if original and (start, end) == _in_sentence(original) else None
            if known and label == _label(known) and annotation is annotations[0]:
                yield known.model_dump()
                continue
            answer = _PLAIN_ANSWERS.get(label.lower(), "euphemistic")
            offset = int(post.get("sentence_start", 0))
            yield (known.model_dump(include={"flag_id", "term", "meaning"}) if known else {}) | {
                **post,
                "reviewer": who.get("email") or who["id"] if isinstance(who, dict) else who,
                "reviewed_at": annotation.get("updated_at") or annotation.get("created_at"),
                "verdict": answer,
                "category": label if answer == "euphemistic" else None,
                "sentence": text,
                "start": offset + start,
                "end": offset + end,
            }


def _code_points(text: str, value: dict[str, Any]) -> tuple[int, int]:
    """Label Studio counts code points, but has counted UTF-16 units. The region's text tells which."""
    start, end = value["start"], value["end"]
    # It writes a line break in a region's text as a backslash and an n.
    marked = {value["text"], value["text"].replace("\\n", "\n")} if "text" in value else {text[start:end]}
    if text[start:end] in marked:
        return start, end
    units = text.encode("utf-16-le")
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
    if text[start:end] not in marked:
        raise UnreadableRecord("a region's text is not what stands at its offsets; label that task again")
    return start, end


def _in_sentence(feedback: Feedback) -> tuple[int, int]:
    return feedback.start - feedback.sentence_start, feedback.end - feedback.sentence_start


def _label(feedback: Feedback) -> str | None:
    return feedback.category if feedback.verdict == "euphemistic" else feedback.verdict
