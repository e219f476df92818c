"""The parts of `make model`, on toy data."""

import random

import pytest
import torch
from safetensors.torch import save_file

from jointedi_core.context import candidate_at
from jointedi_core.errors import JointEDIError, ScorerUnavailable
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.adapters import export_merged, whole_backbone
from jointedi_core.models.compact.large import Escalating
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.risk_screen import RiskScreen
from jointedi_core.scorer import check_model
from jointedi_core.text.folding import Folding
from jointedi_training.building.screen import fit_screen
from jointedi_training.building.stages import checkpoints_in, staged
from jointedi_training.compact.adapters import adapter_of, with_adapter
from jointedi_training.datasets.example import UNSURE
from jointedi_training.datasets.risk import sentence_example
from jointedi_training.datasets.sources import PublicPost
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.datasets.splits import Splits
from tests.doubles import FixedScorer
from tests.tiny_models import make_tiny_bert

CPU = torch.device("cpu")


def test_a_stage_is_made_once_for_its_inputs_and_resumes_with_its_checkpoint(tmp_path):
    tries = []

    def make(folder):
        tries.append(checkpoints_in(folder).exists())
        checkpoints_in(folder).mkdir(exist_ok=True)
        if len(tries) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        staged(tmp_path, "rows", "some data", make)
    first, again, other = (staged(tmp_path, "rows", data, make) for data in ("some data", "some data", "other data"))
    assert (first == again != other, tries, list(first.iterdir())) == (True, [False, True, False], [])


def test_a_stored_adapter_gives_the_answers_of_the_network_that_learnt_it(tmp_path):
    make_tiny_bert(tmp_path / "tiny", layers=2)
    network, encoder = whole_backbone("owner/tiny@0", "en", 8, CPU, tmp_path)
    network = with_adapter(network).float().eval()
    for weight in filter(lambda weight: weight.requires_grad, network.parameters()):
        torch.nn.init.normal_(weight, std=0.1)
    save_file(adapter_of(network), tmp_path / "adapter")
    export_merged(*whole_backbone("owner/tiny@0", "en", 8, CPU, tmp_path), tmp_path / "adapter", tmp_path, "en")
    rows = [encoder.use(candidate_at("we smoke weed now", 9, 13))]
    merged = CompactNetwork.load(tmp_path / "model-en.onnx", CPU)(rows)
    assert merged.shape == (1, outputs.WIDTH)
    assert torch.allclose(merged, network(rows), atol=0.05)


@pytest.mark.parametrize(("quick_score", "asked", "score"), [(0.01, 0, 0.01), (0.6, 1, 0.7), (0.999, 0, 0.999)])
def test_the_teachers_are_asked_only_what_is_doubtful(quick_score, asked, score):
    careful = FixedScorer(0.7, version="large-1")
    (judgement,) = Escalating(FixedScorer(quick_score), careful).score([candidate_at("weed", 0, 4, "cannabis")])
    assert (sum(map(len, careful.batches)), judgement.score, judgement.model_version) == (asked, score, "large-1")


def test_broken_teachers_fail_the_check_however_sure_the_student_is():
    broken = FixedScorer()
    broken.score = lambda candidates: [1 / 0 for _ in candidates]
    with pytest.raises(ScorerUnavailable):
        check_model(Escalating(FixedScorer(0.01), broken))


def test_a_missing_backbone_folder_is_named(tmp_path):
    with pytest.raises(JointEDIError, match="tiny is no folder"):
        whole_backbone("owner/tiny@0", "en", 8, CPU, tmp_path)


def test_the_screen_learns_the_words_of_risk_and_no_negative_weight():
    rng, words = random.Random(0), [f"word{number}" for number in range(50)]
    ordinary = [" ".join(rng.sample(words, 6)) for _ in range(600)]
    at_risk = [f"{text} farewell forever" for text in ordinary[:40]]
    risk = [sentence_example(LabelledSpan(t, 0, len(t), UNSURE, stances=frozenset({"acting"}))) for t in at_risk]
    posts = [PublicPost("", text, "en", "goemotions", "train") for text in ordinary[:300]]
    weights = fit_screen(Splits(risk=risk, unlabelled=posts), "en", ordinary[300:])
    screen = RiskScreen(weights)
    assert min(weights.values()) > 0
    assert screen.passed(Folding(["so Farewell forever"]))
    assert len(screen.passed(Folding(ordinary[300:]))) <= 12
