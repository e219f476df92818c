"""That the benchmark runs and is fair. No test here depends on how fast anything is."""

import json
import math

import numpy as np
import onnx
import torch
from transformers import XLMRobertaConfig, XLMRobertaModel

from jointedi_bench.speed.figures import milliseconds
from jointedi_bench.speed.peer import open_peer, run_peer
from jointedi_bench.speed.peer_graph import write_int8
from jointedi_bench.speed.scorer import time_scorer
from jointedi_bench.speed.stream_parts import STAGES
from jointedi_bench.speed.workload import Workload
from jointedi_core.inputs.reader import PostReader
from jointedi_core.inputs.values import FileRecord
from jointedi_core.scorer import Candidate
from jointedi_core.settings import ModelSettings


def test_the_peer_is_xlm_r_with_every_product_in_int8(tmp_path):
    torch.manual_seed(0)
    shape = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    model = XLMRobertaModel(XLMRobertaConfig(vocab_size=50, type_vocab_size=1, **shape)).eval()
    for weight in model.parameters():
        weight.data += torch.randn_like(weight) * 0.1
    model.save_pretrained(tmp_path)
    write_int8(tmp_path, graph := tmp_path / "peer.onnx")
    operators = {node.op_type for node in onnx.load(graph).graph.node}
    assert {"QAttention", "MatMulInteger"} <= operators
    assert not {"Attention", "MatMul"} & operators
    rows = [[0, 7, 9, 2], [0, 11, 30, 41, 5, 8, 2]]
    expected = [model(torch.tensor([row])).pooler_output[0].detach().numpy() for row in rows]
    assert (
        np.abs(run_peer(open_peer(graph, 1), rows) - expected).mean() < 0.04 < np.abs(expected[0] - expected[1]).mean()
    )


def test_leaving_out_repeats_leaves_the_model_as_much_work_for_each_post():
    values = [{"text": text} for text in [f"weed {n % 10}" for n in range(20)] + ["a fine day"] * 80]
    work = Workload((FileRecord(1, value), PostReader().read(value, "1", {})) for value in values)
    candidates = work.candidates_in(kept := work.without_repeats(work.items))
    assert (len(kept), len(candidates), len(set(candidates))) == (50, 10, 10)


def test_a_refusal_counts_in_the_tail():
    assert milliseconds([0.001] * 98 + [math.inf] * 2) == {"p50": 1, "p99": math.inf, "longest": math.inf, "count": 100}


def test_the_chosen_parts_run_and_leave_no_post_out(cli, kafka, tmp_path):
    (tmp_path / "posts.txt").write_text("".join(f"selling weed for {n} dollars, dm me\n" for n in range(40)))
    result = cli("bench", "posts.txt", "--part", "stream", "--repeats", 1, "--json", broker=kafka.address)
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    rates = {name: rate["median"] for name, rate in figures["posts_per_second"].items()}
    assert list(figures["ratios"]) == ["vs_passthrough", "cached_vs_passthrough"]
    assert figures["ratios"]["vs_passthrough"]["median"] == rates["jointedi"] / rates["passthrough"]
    assert figures["cache_hits"] == {"jointedi": 0, "cached": 1}
    sent = min(40, max(1, int(rates["jointedi"] / 2 * 15)))
    for keys in ("even_keys", "one_key"):
        assert figures["latency_ms"][keys]["count"] == round(sent * figures["flags_per_post"]) > 0
    spent = figures["processor_us_per_post"]
    assert all(spent["jointedi"][stage]["median"] > 0 for stage in STAGES)
    assert spent["cached"]["model"]["median"] == 0
    assert "serve" not in figures


def test_the_model_alone_can_be_timed():
    candidates = [Candidate("selling ", "weed", " here", "en", ("cannabis",))]
    figures = time_scorer(candidates, ModelSettings(model="bundled", device="cpu"), repeats=1)
    assert (figures["candidates"], list(figures["candidates_per_second"])) == (1, ["jointedi", "plain_loop"])
