"""`bench --scorer-only`: a scorer with no broker, beside a plain transformers loop."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from jointedi_bench.speed.figures import spread
from jointedi_core.categories import LANGUAGES
from jointedi_core.errors import JointEDIError
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.loading import chosen_folder, load_scorer
from jointedi_core.models.torch_support import choose_device
from jointedi_core.scorer import Candidate
from jointedi_core.settings import ModelSettings

_MOST = {"cpu": 1_000, "cuda": 10_000}
_PLAIN_BATCH = 32


def time_scorer(candidates: Sequence[Candidate], model: ModelSettings, repeats: int) -> dict[str, Any]:
    folder, device = chosen_folder(model), choose_device(model.device)
    scorer = load_scorer(folder, "cuda" if device.type == "cuda" else "cpu", compiled=model.compile)
    if (scorer.manifest.architecture, scorer.manifest.format_version) != ("compact", 2):
        raise JointEDIError("--scorer-only times a compact model of this release; change --model.")
    candidates = candidates[: _MOST[device.type]]
    networks = {language: CompactNetwork.load(weights_path(folder, language), device) for language in LANGUAGES}
    window = scorer.manifest.window
    encoders = {language: TokenEncoder.load(tokenizer_path(folder, language), window) for language in LANGUAGES}

    @torch.inference_mode()
    def plain_loop(some: Sequence[Candidate]) -> None:
        for language, network in networks.items():
            rows = [encoders[language].use(each) for each in some if each.language == language]
            for start in range(0, len(rows), _PLAIN_BATCH):
                network(rows[start : start + _PLAIN_BATCH]).cpu()

    ours, plain = (_rates(work, candidates, repeats) for work in (scorer.score, plain_loop))
    against_cpu: object = "not measured"
    if device.type == "cuda":
        pairs = list(zip(scorer.score(candidates), load_scorer(folder).score(candidates), strict=True))
        against_cpu = {
            "same_label": sum(one.label == other.label for one, other in pairs) / len(pairs),
            "largest_score_gap": max(abs(one.score - other.score) for one, other in pairs),
        }
    return {
        "schema": 1,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "model_version": scorer.version,
        "candidates": len(candidates),
        "candidates_per_second": {"jointedi": ours, "plain_loop": plain},
        "ratios": {"vs_plain_loop": ours["median"] / plain["median"]},
        "cuda_against_cpu": against_cpu,
    }


def _rates(work: Callable[[Sequence[Candidate]], object], candidates: Sequence[Candidate], repeats: int) -> Any:
    rates = []
    # The first pass warms up, and compiles.
    for _ in range(repeats + 1):
        started = time.monotonic()
        work(candidates)
        rates.append(len(candidates) / (time.monotonic() - started))
    return spread(rates[1:])
