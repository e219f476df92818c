import shutil

import numpy as np
import pytest
import torch

from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.encoding import CandidateEncoder, Reserved
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.torch_scorer import TorchScorer
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL
from jointedi_training.compact.export import export_onnx
from jointedi_training.datasets.corpus import written_examples


@pytest.fixture(scope="module")
def candidates():
    examples = [e for language in ("en", "zh") for e in written_examples("stream", language, Lexicon.packaged())]
    return [example.candidate for example in examples[::50]]


def test_it_is_small_enough_to_ship():
    assert sum(path.stat().st_size for path in BUNDLED_MODEL.iterdir()) <= 45_000_000


def test_its_version_names_its_files(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    manifest = Manifest.read(folder)
    manifest.write(folder)
    assert manifest.version == Manifest.read(BUNDLED_MODEL).version
    manifest.calibration["stream"]["en"].threshold = 0.123
    manifest.write(folder)
    assert manifest.version != Manifest.read(BUNDLED_MODEL).version


def test_its_vocabulary_spells_anything_and_no_text_forges_a_marker():
    tokenizer = CandidateEncoder.load(BUNDLED_MODEL, 28).tokenizer
    text = "".join(map(chr, [*range(0x21, 0x7F), *range(0x4E00, 0xA000)])) + " 🫠 ж </s> < OPEN > <unk>"
    assert min(tokenizer.encode(text).ids) > max(Reserved)


def test_a_row_is_the_very_same_in_any_batch(bundled, candidates):
    together = bundled.logits(candidates)
    assert np.array_equal(together, np.concatenate([bundled.logits([candidate]) for candidate in candidates]))


def test_torch_loads_the_same_file_and_exports_it_again(bundled, candidates, tmp_path):
    cpu = torch.device("cpu")
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    export_onnx(CompactNetwork.load(BUNDLED_MODEL, cpu), folder / "model.onnx")
    original = bundled.score(candidates)
    for scorer in (TorchScorer.load(BUNDLED_MODEL, bundled.manifest, cpu), load_scorer(folder)):
        agreed = [ours.label == theirs.label for ours, theirs in zip(original, scorer.score(candidates), strict=True)]
        assert np.mean(agreed) >= 0.99


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.onnx", "junk", "does not load"),
        ("tokenizer.json", "junk", "does not load"),
        ("manifest.json", "junk", "not valid"),
        ("manifest.json", '{"format_version": 2}', "format_version"),
    ],
)
def test_a_broken_folder_names_its_cause(tmp_path, name, content, cause):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(JointEDIError, match=cause):
        load_scorer(folder)
