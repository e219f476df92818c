import shutil

import numpy as np
import pytest
import torch

from jointedi_core.categories import LANGUAGES
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.encoding import Reserved, TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.export import export_onnx
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.loading import load_scorer
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import BUNDLED_MODEL, LARGE_MODEL
from jointedi_training.building import plan
from jointedi_training.datasets.corpus import marked_spans, written_spans
from jointedi_training.datasets.sources import FREE_SOURCES
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.evaluation.judged import judgements_of


@pytest.fixture(scope="module")
def candidates():
    spans = [span for language in LANGUAGES for span in written_spans(language)[::100]]
    return [example.candidate for example in stream_examples(spans, Lexicon.packaged())]


def test_it_is_small_enough_to_ship():
    assert sum(path.stat().st_size for path in [*BUNDLED_MODEL.iterdir(), *LARGE_MODEL.iterdir()]) <= 45_000_000


def test_its_manifest_tells_how_it_was_made(bundled):
    stages = {stage.name: stage for stage in bundled.manifest.lineage}
    for language in LANGUAGES:
        student = stages[[stage for stage in stages.values() if stage.language == language][-1].starts_from]
        assert student.starts_from in stages and len(set(student.learns_from) & set(stages)) >= 2
        assert student.settings == plan.STUDENT.for_manifest()
    assert Manifest.read(LARGE_MODEL).parent == bundled.version


def test_its_version_names_its_files(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    manifest = Manifest.read(folder)
    manifest.write(folder)
    assert manifest.version == Manifest.read(BUNDLED_MODEL).version
    manifest.calibration["stream"]["en"].threshold = 0.123
    manifest.write(folder)
    assert manifest.version != Manifest.read(BUNDLED_MODEL).version


def test_it_learnt_only_from_sources_that_a_company_may_use(bundled):
    credits = bundled.manifest.training_data
    assert {credit.licence for credit in credits} == {"JointEDI's own", "Apache-2.0", "MIT", "CC0", "CC BY 4.0"}
    assert {credit.name for credit in credits} <= {source.name for source in FREE_SOURCES.values()}


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_text_forges_a_marker(language):
    tokenizer = TokenEncoder.load(tokenizer_path(BUNDLED_MODEL, language), 28).tokenizer
    text = " ".join(map(chr, range(0x21, 0x7F))) + " 🫠 ж </s> < OPEN > <unk> [SEP] [CLS] « »"
    assert set(tokenizer.encode(text).ids) & set(Reserved) <= {Reserved.UNKNOWN}


def test_a_row_is_the_very_same_in_any_batch(bundled, candidates):
    together = bundled.use_outputs(candidates)
    assert np.array_equal(together, np.concatenate([bundled.use_outputs([candidate]) for candidate in candidates]))


def test_torch_loads_the_same_files_and_exports_them_again(bundled, bundled_on_torch, candidates, tmp_path):
    cpu = torch.device("cpu")
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    for language in LANGUAGES:
        export_onnx(CompactNetwork.load(weights_path(BUNDLED_MODEL, language), cpu), weights_path(folder, language))
    original = bundled.score(candidates)
    for scorer in (bundled_on_torch, load_scorer(folder)):
        agreed = [ours.label == theirs.label for ours, theirs in zip(original, scorer.score(candidates), strict=True)]
        assert np.mean(agreed) >= 0.99


def test_it_reads_the_meanings_of_terms_that_it_never_saw(bundled):
    examples = list(stream_examples(marked_spans("eval-new-terms.tsv"), Lexicon.packaged()))
    for language in LANGUAGES:
        own = [example for example in examples if example.candidate.language == language]
        coded, everyday = ([e for e in own if e.euphemistic == wanted] for wanted in (True, False))
        misread = [e.changed(meanings=next(o for o in coded if o.label != e.label).candidate.meanings) for e in coded]
        fire = [
            np.mean([each.euphemistic for each in judgements_of(bundled, rows)]) for rows in (coded, everyday, misread)
        ]
        assert fire[0] >= 0.6 and max(fire[1:]) <= 0.15, (language, fire)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model-zh.onnx", "junk", "does not load"),
        ("tokenizer-en.json", "junk", "does not load"),
        ("manifest.json", "junk", "not valid"),
        ("manifest.json", '{"format_version": 4}', "format_version"),
    ],
)
def test_a_broken_folder_names_its_cause(tmp_path, name, content, cause):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(JointEDIError, match=cause):
        load_scorer(folder)
