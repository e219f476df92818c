import orjson
import pytest

from jointedi_core.errors import UnreadableRecord
from jointedi_core.records import CanaryAnswer, read_record
from jointedi_core.retraction import Retraction
from tests.doubles import flag_of, verdict

FLAG = orjson.loads(flag_of("1", "weed").to_json())


@pytest.mark.parametrize(
    "record",
    [
        flag_of("1", "weed"),
        Retraction(post_id="1", reason="edited", revision=7, source={"offset": 3}, unchanged=("title",)),
        CanaryAnswer(post_id="c", model_version="m", lexicon_version="l"),
        verdict(),
    ],
)
def test_a_record_survives_json_and_fields_from_the_future(record):
    assert read_record(orjson.dumps(orjson.loads(record.to_json()) | {"new": 1})) == record


def test_a_type_from_the_future_is_passed_over():
    assert read_record(orjson.dumps(FLAG | {"type": "appeal"})) is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (FLAG | {"schema": 2}, "upgrade JointEDI"),
        ({name: value for name, value in FLAG.items() if name != "term"}, "`term`: Field required"),
        (FLAG | {"source": {"offset": "first"}}, "no number"),
        ({"type": "retraction", "post_id": "1", "reason": "edited", "revision": 2**63}, "no number"),
        ([], "not a JSON object"),
    ],
)
def test_a_record_that_cannot_be_trusted_says_why(fields, cause):
    with pytest.raises(UnreadableRecord, match=cause):
        read_record(orjson.dumps(fields))
