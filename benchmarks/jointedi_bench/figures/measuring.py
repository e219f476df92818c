"""A subject's accuracy, rate and memory. The result holds no text of any post."""

import os
import random
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from jointedi_bench.cluster import peak_megabytes
from jointedi_bench.figures.subjects import COMPARED, SUBJECTS, Figures
from jointedi_core.categories import LANGUAGES
from jointedi_core.post import Post
from jointedi_training.datasets.jsonl import read_pool
from jointedi_training.datasets.sources import Part
from jointedi_training.evaluation.suite import evaluate_on_data

_BATCH = 500
_POSTS_A_ROUND = 3_000
_ROUNDS = 5


def measure(name: str, data: Path, part: Part) -> Figures:
    detector = SUBJECTS[name].load()
    figures: Figures = {
        "model_version": detector.scorer.version,
        "lexicon_version": detector.lexicon.version,
        "part": part,
    }
    for section in evaluate_on_data(detector, LANGUAGES, data, SUBJECTS[name].sections, part, precision=None):
        figures[section.name] = section.figures
    if name in COMPARED:
        # In a new process, whose memory holds none of the data but the posts that it is timed on.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            figures["cost"] = process.submit(_cost, name, _rounds_of_posts(data)).result()
    return figures


def _rounds_of_posts(data: Path) -> list[list[str]]:
    """The same for every subject. No post is in two rounds, and the first round only warms up."""
    pool = [text for language in LANGUAGES for text in read_pool(data, language).values()]
    texts = random.Random(0).sample(pool, (_ROUNDS + 1) * _POSTS_A_ROUND)
    return [texts[start : start + _POSTS_A_ROUND] for start in range(0, len(texts), _POSTS_A_ROUND)]


def _cost(name: str, rounds: list[list[str]]) -> Figures:
    """By processor time, over all threads, which a busy machine moves less than it does the clock."""
    detector, rates = SUBJECTS[name].load(), []
    for texts in rounds:
        began = time.process_time()
        for start in range(0, len(texts), _BATCH):
            detector.detect(Post(str(start + at), {"text": text}) for at, text in enumerate(texts[start:][:_BATCH]))
        rates.append(len(texts) / (time.process_time() - began))
    timed = rates[1:]
    return {
        "posts": sum(map(len, rounds[1:])),
        "posts_a_second": median(timed),
        "slowest_round": min(timed),
        "quickest_round": max(timed),
        "peak_megabytes": peak_megabytes(os.getpid()),
        "processor": processor(),
    }


def processor() -> str:
    described = Path("/proc/cpuinfo").read_text()
    name = described.partition("model name")[2].partition("\n")[0].strip("\t :")
    return f"{name}, {'with' if '_vnni' in described else 'without'} VNNI"
