import json

import numpy as np
import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import RobertaConfig, RobertaModel

from jointedi_core.context import candidate_at
from jointedi_core.models.compact.backbone import pruned_backbone
from jointedi_core.models.compact.encoding import Encoded, Reserved
from jointedi_core.models.compact.export import export_onnx
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from tests.tiny_models import make_tiny_bert, tiny_network, toy_rows, write_toy_bme


@pytest.fixture
def tiny_roberta(tmp_path):
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [f" {row['sentence']}" for row in toy_rows("English", 50, 0)], special_tokens=["<s>", "<pad>", "</s>", "<unk>"]
    )
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    RobertaModel(RobertaConfig(vocab_size=tokenizer.get_vocab_size(), **shape)).save_pretrained(tmp_path / "roberta")
    tokenizer.save(str(tmp_path / "roberta" / "tokenizer.json"))
    return tmp_path / "roberta"


def test_a_roberta_keeps_its_states_and_its_words(tiny_roberta):
    network, encoder = pruned_backbone(str(tiny_roberta), "en", [], 13, 8, torch.device("cpu"))
    row = encoder.use(candidate_at("we smoke weed now", 9, 13))
    pieces = [encoder.tokenizer.id_to_token(token) for token in row.ids if token >= len(Reserved)]
    assert pieces == ["Ġwe", "Ġsmoke", "Ġweed", "Ġnow"]
    ids = torch.tensor([encoder.ids("we smoke weed now")])
    original = RobertaModel.from_pretrained(tiny_roberta)(ids - len(Reserved)).last_hidden_state
    assert torch.allclose(network.eval().states(ids), original, atol=1e-5)


@pytest.mark.slow
def test_the_command_trains_an_ensemble_that_eval_and_scan_serve(cli, tmp_path, tiny_roberta):
    data = write_toy_bme(tmp_path / "data")
    backbones = f"{tiny_roberta},{make_tiny_bert(tmp_path / 'bert')}"
    recipe = ["--members", 2, "--epochs", 15, "--batch-size", 8, "--learning-rate", 3e-3]
    trained = cli("train", "--arch", "ensemble", "--data", data, "--backbone", backbones, *recipe, "--out", "paper")
    assert trained.returncode == 0, trained.stderr
    assert len(list((tmp_path / "paper").glob("*.onnx"))) == 4
    figures = json.loads(cli("eval", "--section", "bme", "--data", data, "--model", "paper", "--json").stdout)["bme"]
    assert [figures[language]["joint"]["f1"] for language in ("en", "zh")] == [1, 1]
    flags = cli("scan", "--model", "paper", stdin="we now bury weed here\nwe now pull weed here\n").stdout
    assert [json.loads(line)["post_id"] for line in flags.splitlines()] == ["1"]


def test_the_quick_product_cannot_overflow_on_exported_weights(tmp_path):
    network, _ = tiny_network(tmp_path, 13)
    for name, weight in network.named_parameters():
        if "dense.weight" in name:
            # Neighbours of one sign and full size are the worst case.
            weight.data = weight.data[:, :1].sign().expand_as(weight) / 8
    export_onnx(network, tmp_path / "model.onnx")
    rows = [Encoded.of([Reserved.START], range(10, 20), [21], range(22, 30))]
    quick, safe = (OnnxRunner(tmp_path / "model.onnx", overflow_proof=proof)(rows) for proof in (True, False))
    assert np.array_equal(quick, safe)
