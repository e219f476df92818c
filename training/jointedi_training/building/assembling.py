"""The last stage: the students, the risk screen and the calibrators become a model folder, with its lineage."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from jointedi_core.categories import Language
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import write_term_uses
from jointedi_core.models.compact.encoding import tokenizer_path, weights_path
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.manifest import Manifest, Stage
from jointedi_core.risk_screen import SCREEN_FILE, RiskScreen
from jointedi_training.building import plan
from jointedi_training.building.encoders import EncoderChain, stored_splits
from jointedi_training.building.screen import fit_screen
from jointedi_training.calibration import calibrate
from jointedi_training.datasets.calibrating import calibration_rows
from jointedi_training.progress import console


def assemble(chains: Mapping[Language, EncoderChain], data: Path, hashes: dict[str, str], out: Path) -> None:
    """`out` is touched only once all is ready."""
    lexicon, some = Lexicon.packaged(), next(iter(chains.values()))
    splits, rows, first = stored_splits(some.rows), calibration_rows(data, lexicon), Manifest.read(some.first)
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
    with TemporaryDirectory() as temporary:
        folder, screen = Path(temporary), {}
        for language, chain in chains.items():
            for path in (weights_path, tokenizer_path):
                shutil.copyfile(path(chain.student(), language), path(folder, language))
            ordinary = [post.text for post in rows.ordinary if post.language == language]
            screen |= fit_screen(splits.of_language(language), language, ordinary)
        (folder / SCREEN_FILE).write_bytes(orjson.dumps(screen, option=orjson.OPT_INDENT_2))
        write_term_uses(folder, {})
        scorer = CompactScorer.load(folder, manifest, partial(OnnxRunner, overflow_proof=True))
        calibrate(scorer, rows, lexicon, RiskScreen(screen))
        write_term_uses(folder, scorer.term_uses)
        manifest.write(folder)
        shutil.copytree(folder, out, dirs_exist_ok=True, copy_function=shutil.copyfile)
        out.chmod(0o755)
    console.log(f"Wrote {manifest.version} to {out}")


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
    settings = plan.STUDENT.for_manifest()
    return [*teachers, stage(name=chain.student().name, starts_from=tutor, learns_from=sources, settings=settings)]
