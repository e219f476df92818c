"""No figure may be measured on what the model was taught."""

from pathlib import Path

import pytest

from jointedi_bench.cluster import json_lines
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.datasets.corpus import FINISHING
from jointedi_training.datasets.overlap import NearCopies
from jointedi_training.datasets.splits import gather, with_corrections
from jointedi_training.datasets.unseen import written_measuring_texts

TAUGHT = ["The old ferry finally left the harbour at nine, two hours late", "今天下午我们去公园里看了很久的樱花"]


@pytest.mark.parametrize(
    ("text", "near"),
    [
        ("@sam THE OLD FERRY finally left the harbour at nine... two hours late!", True),
        ("The old ferry finally left the harbour at ten, two hours late", True),
        ("昨天下午我們去公園裡看了很久的櫻花。", True),
        ("The old bus was two hours late", False),
        ("今天下午我们在家里睡觉", False),
    ],
)
def test_a_near_copy_is_told_from_a_sentence_on_the_same_subject(text, near):
    assert (text in NearCopies(TAUGHT)) == near


@pytest.mark.slow
def test_no_case_or_evaluation_or_gate_sentence_nearly_repeats_a_training_sentence():
    splits = with_corrections(gather(None, Lexicon.packaged()), None, Lexicon.packaged())
    splits = with_corrections(splits, None, Lexicon.packaged(), FINISHING)
    whole = (example.window or example.candidate for example in splits.written + splits.risk)
    taught = NearCopies(each.before + each.term + each.after for each in whole)
    files = Path(__file__).parents[1].glob("cases/*.jsonl")
    measuring = [*written_measuring_texts(), *(row["text"] for path in files for row in json_lines(path.read_bytes()))]
    assert len(measuring) > 3000
    assert [text for text in measuring if text in taught] == []
