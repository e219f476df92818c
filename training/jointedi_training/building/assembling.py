"""The last stage: the students, the risk screen, the calibrators and the first stage become a model folder."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import write_term_uses
from jointedi_core.models.compact.encoding import TokenEncoder, tokenizer_path, weights_path
from jointedi_core.models.compact.large import LargeScorer, adapter_path
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from jointedi_core.models.compact.scorer import CompactScorer, LanguageModel
from jointedi_core.models.first_stage import FirstStage
from jointedi_core.models.manifest import Manifest, Stage
from jointedi_core.risk_screen import SCREEN_FILE, RiskScreen
from jointedi_training.building import plan
from jointedi_training.building.encoders import ADAPTER_FILE, EncoderChain, stored_splits
from jointedi_training.building.first_stage import fit_first_stage
from jointedi_training.building.screen import fit_screen
from jointedi_training.calibration import answer_each_once, calibrate, set_within_budgets
from jointedi_training.datasets.calibrating import calibration_rows
from jointedi_training.datasets.dev_posts import DevPost
from jointedi_training.progress import console

_RUNNER = partial(OnnxRunner, overflow_proof=True)


def assemble(
    chains: Mapping[Language, EncoderChain], data: Path, hashes: dict[str, str], out: Path, large_out: Path
) -> None:
    """The two folders are touched only once all is ready."""
    lexicon, some = Lexicon.packaged(), next(iter(chains.values()))
    splits, rows, first = stored_splits(some.corrected_rows), calibration_rows(data, lexicon), Manifest.read(some.first)
    finishing = stored_splits(some.finishing_rows)
    splits = replace(splits, written=splits.written + finishing.written, risk=splits.risk + finishing.risk)
    manifest = Manifest(
        format_version=3,
        architecture="compact",
        parent=first.version,
        window=plan.WINDOW,
        overflow_proof=True,
        training_data=splits.credits(),
        training_settings=plan.STUDENT.for_manifest(),
        lineage=[stage for chain in chains.values() for stage in _lineage(chain, first)],
        data_hashes=hashes,
    )
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        folder, weights = Path(small), dict[str, float]()
        for language, chain in chains.items():
            for path in (weights_path, tokenizer_path):
                shutil.copyfile(path(chain.finished(), language), path(folder, language))
            ordinary = [post.text for post in rows.ordinary if post.language == language]
            weights |= fit_screen(splits.of_language(language), language, ordinary)
        (folder / SCREEN_FILE).write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2))
        write_term_uses(folder, {})
        scorer, screen = CompactScorer.load(folder, manifest, _RUNNER), RiskScreen(weights)
        calibrate(scorer, rows, lexicon, screen)
        write_term_uses(folder, scorer.term_uses)
        judges = {
            language: fit_first_stage(splits.of_language(language), language, lexicon, scorer, rows.examples)
            for language in chains
        }
        scorer.first_stage = FirstStage(judges=judges)
        scorer.first_stage.write(folder)
        manifest.write(folder)
        _write_large(chains, Detector(scorer, lexicon, screen=screen), scorer, rows.ordinary, Path(large))
        for ready, place in ((small, out), (large, large_out)):
            place.mkdir(parents=True, exist_ok=True)
            for file in Path(ready).iterdir():
                shutil.copyfile(file, place / file.name)
    console.log(f"Wrote {manifest.version} to {out}, and its teachers to {large_out}")


def _write_large(
    chains: Mapping[Language, EncoderChain],
    detector: Detector,
    student: CompactScorer,
    ordinary: Sequence[DevPost],
    folder: Path,
) -> None:
    """It keeps the student's weights for each feature, and gets thresholds of its own for the same false flags."""
    changes = {"architecture": "large", "parent": student.version, "scores": {}, "training_settings": {}}
    manifest = student.manifest.model_copy(update=changes, deep=True)
    teachers = {}
    for language, chain in chains.items():
        ((name, recipe),) = plan.ADAPTERS[language].items()
        stage, manifest.backbones[language] = chain.adapter(name), recipe.backbone
        shutil.copyfile(stage / ADAPTER_FILE, adapter_path(folder, language))
        encoder = TokenEncoder.load(tokenizer_path(stage, language), plan.WINDOW)
        teachers[language] = LanguageModel(encoder, _RUNNER(weights_path(stage, language)))
    large = LargeScorer(student, teachers.__getitem__, manifest)
    answer_each_once(large.careful)
    for language in chains:
        posts = [post for post in ordinary if post.language == language]
        set_within_budgets(detector.with_scorer(large), posts, manifest, language)
    manifest.write(folder)


def _lineage(chain: EncoderChain, first: Manifest) -> list[Stage]:
    stage = partial(Stage, language=chain.language)
    tutor, adapters = chain.tutor().name, plan.ADAPTERS[chain.language]
    release = f"{first.version}, of commit {plan.FIRST_COMMIT}"
    teachers = [
        stage(name=tutor, starts_from=release, learns_from=["labels"], settings=plan.TUTOR.for_manifest()),
        *(
            stage(
                name=chain.adapter(name).name,
                starts_from=recipe.backbone,
                learns_from=["labels"],
                settings=recipe.for_manifest(),
            )
            for name, recipe in adapters.items()
        ),
    ]
    sources = ["labels", *(teacher.name for teacher in teachers)]
    student, finished = chain.student().name, chain.finished().name
    return [
        *teachers,
        stage(name=student, starts_from=tutor, learns_from=sources, settings=plan.STUDENT.for_manifest()),
        stage(
            name=finished, starts_from=student, learns_from=["labels", student], settings=plan.FINISHED.for_manifest()
        ),
    ]
