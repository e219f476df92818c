"""The whole chain. Run it in a clone that has its history; run it again to resume."""

import io
import pickle
import subprocess
import tarfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.registry import BUNDLED, BUNDLED_MODEL, LARGE
from jointedi_core.models.torch_support import choose_device
from jointedi_training.building import plan
from jointedi_training.building.assembling import assemble
from jointedi_training.building.encoders import SPLITS_FILE, EncoderChain, stored_splits
from jointedi_training.building.stages import digest_of, staged
from jointedi_training.datasets.corpus import CORPUS, CORRECTIONS, FINISHING, TRAINING_LABELS
from jointedi_training.datasets.sources import BARRED_POSTS
from jointedi_training.datasets.splits import Splits, gather, with_corrections
from jointedi_training.loop import side_by_side

_TRAINING_DATA = ("stream/pool-*.jsonl", "stream/train.jsonl", "open/*", "dog-whistle-uses.jsonl")
_TRAINING_CORPUS = ("written-*.tsv", "risk-*.tsv", TRAINING_LABELS, BARRED_POSTS)


def make_model(
    data: Annotated[Path, typer.Option(envvar="JOINTEDI_DATA", exists=True, help="See docs/training.md.")],
    work: Annotated[Path, typer.Option(help="Where the stages are kept.")] = Path("models/stages"),
    out: Annotated[Path, typer.Option(help="Where the folders bundled and large go.")] = BUNDLED_MODEL.parent,
) -> None:
    lexicon = Lexicon.packaged()
    hashes = _hashes(data, _TRAINING_DATA, "") | _hashes(CORPUS, _TRAINING_CORPUS, "corpus/")
    hashes["lexicon"] = lexicon.version
    first = staged(work, "first", plan.FIRST_COMMIT, _fetch_first)
    rows = staged(work, "rows", hashes, partial(_gather_rows, data, lexicon))
    hashes |= _hashes(CORPUS, (f"{CORRECTIONS}*",), "corpus/")
    corrected = staged(work, "corrected-rows", hashes, partial(_correct_rows, rows, data, lexicon))
    hashes |= _hashes(CORPUS, (f"{FINISHING}*",), "corpus/")
    finishing = staged(work, "finishing-rows", hashes, partial(_finishing_rows, data, lexicon))
    # A lexicon's matcher cannot be sent to another process, so each chain gets its entries afresh.
    chains: dict[Language, EncoderChain] = {
        language: EncoderChain(
            work, first, rows, corrected, finishing, Lexicon(lexicon.entries), choose_device("auto"), language
        )
        for language in LANGUAGES
    }
    side_by_side(EncoderChain.finished, chains.values())
    assemble(chains, data, hashes, out / BUNDLED, out / LARGE)


def _hashes(folder: Path, patterns: tuple[str, ...], prefix: str) -> dict[str, str]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return {prefix + path.relative_to(folder).as_posix(): digest_of(path) for path in paths}


def _fetch_first(out: Path) -> None:
    command = ["git", "archive", f"{plan.FIRST_COMMIT}:{plan.FIRST_FOLDER}"]
    with tarfile.open(fileobj=io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)) as files:
        files.extractall(out, filter="data")


def _gather_rows(data: Path, lexicon: Lexicon, out: Path) -> None:
    (out / SPLITS_FILE).write_bytes(pickle.dumps(gather(data, lexicon)))


def _correct_rows(rows: Path, data: Path, lexicon: Lexicon, out: Path) -> None:
    (out / SPLITS_FILE).write_bytes(pickle.dumps(with_corrections(stored_splits(rows), data, lexicon)))


def _finishing_rows(data: Path, lexicon: Lexicon, out: Path) -> None:
    (out / SPLITS_FILE).write_bytes(pickle.dumps(with_corrections(Splits(), data, lexicon, FINISHING)))


if __name__ == "__main__":
    typer.run(make_model)
