"""Training the compact model: an encoder for each language, side by side."""

from functools import partial
from pathlib import Path

import torch

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import write_term_uses
from jointedi_core.models.compact import outputs
from jointedi_core.models.compact.backbone import pruned_backbone, trained_encoder
from jointedi_core.models.compact.encoding import spelt_out
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from jointedi_core.models.compact.scorer import CompactScorer
from jointedi_core.models.manifest import MANIFEST_FILE, Manifest
from jointedi_core.models.pretrained import public_names
from jointedi_core.models.registry import BUNDLED, BUNDLED_MODEL
from jointedi_core.models.upgrading import stored_term_uses
from jointedi_core.text.characters import legible
from jointedi_training.calibration import CalibrationRows, calibrate
from jointedi_training.compact.learner import CompactLearner
from jointedi_training.compact.mixture import Mixture
from jointedi_training.compact.padding import padded_draws
from jointedi_training.compact.questions import Questions
from jointedi_training.compact.shrinking import shrunk
from jointedi_training.compact.teachers import Teacher, encoder_in
from jointedi_training.datasets.calibrating import calibration_rows
from jointedi_training.datasets.splits import Splits
from jointedi_training.evaluation.section import LANGUAGE_NAMES
from jointedi_training.loop import fit, side_by_side
from jointedi_training.progress import console, saying_as
from jointedi_training.recipe import Recipe

_ROWS_TO_RANK_NEURONS = 256


def train_compact(
    splits: Splits,
    data: Path | None,
    lexicon: Lexicon,
    out: Path,
    checkpoints: Path,
    recipe: Recipe,
    device: torch.device,
) -> None:
    parent = _parent_folder(recipe)
    inherited = Manifest.read(parent) if parent else None
    if inherited and (inherited.architecture != "compact" or inherited.format_version == 1):
        raise JointEDIError(f"{parent} has no encoder for each language to train on from; try --backbone bundled.")
    if (recipe.teachers or recipe.neurons) and not parent:
        raise JointEDIError("Only one of our own models can be shrunk and taught; give its folder as --backbone.")
    keeps_an_encoder = set(recipe.languages) != set(LANGUAGES)
    if keeps_an_encoder and not parent:
        raise JointEDIError(
            f"{recipe.backbone} has no trained encoder to keep for the other language; drop --language."
        )
    side_by_side(
        partial(train_encoder, Lexicon(lexicon.entries), out, checkpoints, recipe, device),
        LANGUAGES,
        map(splits.of_language, LANGUAGES),
    )

    credits = (inherited.training_data if inherited else []) + splits.credits()
    parents = [Manifest.read(Path(folder)).version for folder in (parent, *recipe.teachers) if folder]
    # An encoder that is kept from format 2 cannot judge a sentence for risk, and must go on borrowing that.
    manifest = Manifest(
        format_version=inherited.format_version if inherited and keeps_an_encoder else 3,
        architecture="compact",
        parent=", ".join(parents) or public_names(recipe.backbone),
        overflow_proof=True,
        window=recipe.window,
        training_data=list({credit.name: credit for credit in credits}.values()),
        training_settings=recipe.for_manifest(),
    )
    write_term_uses(out, stored_term_uses(parent) if parent else {})
    if inherited and not data:
        # The dev rows are then mostly written sentences that the parent knows, and would set thresholds too low.
        manifest.calibration = inherited.calibration
    else:
        console.log("Calibrating the int8 model on dev data")
        scorer = CompactScorer.load(out, manifest, partial(OnnxRunner, overflow_proof=True))
        calibrate(scorer, calibration_rows(data, lexicon) if data else CalibrationRows(splits.dev), lexicon)
        write_term_uses(out, scorer.term_uses)
    manifest.write(out)


def train_encoder(
    lexicon: Lexicon,
    out: Path,
    checkpoints: Path,
    recipe: Recipe,
    device: torch.device,
    language: Language,
    splits: Splits,
) -> None:
    torch.manual_seed(recipe.seed)
    if parent := _parent_folder(recipe):
        network, encoder = trained_encoder(parent, language, recipe.window, device)
    else:
        name, texts = recipe.backbone_for(language), _vocabulary_texts(splits, lexicon, language)
        network, encoder = pruned_backbone(name, language, texts, outputs.WIDTH, recipe.window, device, recipe.layers)
    examples = splits.real + splits.written + splits.own
    if examples and language in recipe.languages:
        teachers = []
        if recipe.teachers or recipe.neurons or 0 < recipe.layers < network.shape["num_hidden_layers"]:
            sample = [encoder.use(e.candidate) for e in examples[:: 1 + len(examples) // _ROWS_TO_RANK_NEURONS]]
            network = shrunk(network, recipe.layers, recipe.neurons, sample)
            folders = [Path(folder) for folder in (parent, *recipe.teachers) if folder]
            teachers = [Teacher(encoder_in(each, language, Manifest.read(each).window, device)) for each in folders]
            draw = Questions(splits, lexicon, language).draw
        else:
            # Frozen, a word that training never saw still lies near its synonyms.
            network.encoder.embeddings.word_embeddings.requires_grad_(False)
            draw = Mixture(splits, lexicon, language).draw
        learner = CompactLearner(network, encoder, recipe, splits.categories_of_meanings(lexicon), splits.dev, teachers)
        padded = padded_draws(draw, splits, language, recipe.padded)
        fit(learner, padded, recipe, checkpoints / language, saying_as(LANGUAGE_NAMES[language]))
    export_model(network, encoder, out, language)


def _parent_folder(recipe: Recipe) -> Path | None:
    """Where the backbone is one of our own models."""
    folder = BUNDLED_MODEL if recipe.backbone == BUNDLED else Path(recipe.backbone)
    return folder if (folder / MANIFEST_FILE).is_file() else None


def _vocabulary_texts(splits: Splits, lexicon: Lexicon, language: Language) -> list[str]:
    candidates = (example.candidate for example in splits.real + splits.written + splits.own + splits.risk)
    texts = [" ".join([each.before, each.term, each.after, *each.meanings]) for each in candidates]
    texts += (post.text for post in splits.unlabelled)
    # A meaning is in English whatever its term's language.
    texts += (entry.meaning for entry in lexicon.entries)
    texts += (entry.term for entry in lexicon.entries if entry.language == language)
    return [spelt_out(legible(text)) for text in texts]
