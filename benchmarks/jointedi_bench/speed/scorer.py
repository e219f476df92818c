"""`bench --scorer-only`: any model with no broker, and a compact one beside a plain transformers loop."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch

from jointedi_bench.speed.figures import Figures, spread
from jointedi_core.categories import LANGUAGES
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.loading import chosen_folder, load_scorer
from jointedi_core.models.torch_support import choose_device
from jointedi_core.scorer import Candidate
from jointedi_core.settings import ModelSettings

_MOST = {"cpu": 1_000, "cuda": 10_000}
_PLAIN_BATCH = 32


def time_scorer(candidates: Sequence[Candidate], model: ModelSettings, repeats: int) -> Figures:
    folder, device = chosen_folder(model), choose_device(model.device)
    load = partial(load_scorer, folder, backbones=model.backbones)
    scorer = load("cuda" if device.type == "cuda" else "cpu", compiled=model.compile)
    candidates = candidates[: _MOST[device.type]]
    rates = {"jointedi": _rates(scorer.score, candidates, repeats)}
    ratios = {}
    if scorer.manifest.architecture == "compact" and scorer.manifest.format_version > 1:
        rates["plain_loop"] = _rates(_plain_loop(folder, scorer.manifest.window, device), candidates, repeats)
        ratios["vs_plain_loop"] = rates["jointedi"]["median"] / rates["plain_loop"]["median"]
    against_cpu = None
    if device.type == "cuda":
        pairs = list(zip(scorer.score(candidates), load().score(candidates), strict=True))
        against_cpu = {
            "same_label": sum(one.label == other.label for one, other in pairs) / len(pairs),
            "largest_score_gap": max(abs(one.score - other.score) for one, other in pairs),
        }
    return {
        "schema": 2,
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "model_version": scorer.version,
        "candidates": len(candidates),
        "candidates_per_second": rates,
        "ratios": ratios or None,
        "cuda_against_cpu": against_cpu,
    }


def _plain_loop(folder: Path, window: int, device: torch.device) -> Callable[[Sequence[Candidate]], None]:
    networks = {language: CompactNetwork.load(weights_path(folder, language), device) for language in LANGUAGES}
    encoders = {language: TokenEncoder.load(tokenizer_path(folder, language), window) for language in LANGUAGES}

    @torch.inference_mode()
    def run(candidates: Sequence[Candidate]) -> None:
        for language, network in networks.items():
            rows = [encoders[language].use(each) for each in candidates if each.language == language]
            for start in range(0, len(rows), _PLAIN_BATCH):
                network(rows[start : start + _PLAIN_BATCH]).cpu()

    return run


def _rates(work: Callable[[Sequence[Candidate]], object], candidates: Sequence[Candidate], repeats: int) -> Figures:
    rates = []
    # The first pass warms up, and compiles.
    for _ in range(repeats + 1):
        started = time.monotonic()
        work(candidates)
        rates.append(len(candidates) / (time.monotonic() - started))
    return spread(rates[1:])
