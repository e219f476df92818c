"""Training the compact model: an encoder for each language, side by side."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import torch

from jointedi_core.categories import LANGUAGES, Language
from jointedi_core.errors import JointEDIError
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.encoding import TokenEncoder, spelt_out, tokenizer_path, weights_path
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_core.models.compact.onnx_runner import OnnxRunner
from jointedi_core.models.compact.scorer import FAMILIAR_FILE, CompactScorer
from jointedi_core.models.manifest import MANIFEST_FILE, Manifest
from jointedi_core.models.registry import BUNDLED, BUNDLED_MODEL
from jointedi_core.text.characters import legible
from jointedi_training.calibration import calibrate
from jointedi_training.compact.backbone import BACKBONES, pruned_backbone
from jointedi_training.compact.export import export_model
from jointedi_training.compact.learner import CompactLearner
from jointedi_training.compact.mixture import Mixture
from jointedi_training.datasets.splits import Splits
from jointedi_training.evaluation.section import LANGUAGE_NAMES
from jointedi_training.loop import console, fit
from jointedi_training.pretrained import loading_backbone, public_name
from jointedi_training.recipe import Recipe

# Chosen on dev data: in Chinese, rare terms bring more false flags.
_USES_OF_A_FAMILIAR_TERM = {"en": 10, "zh": 4}


def train_compact(
    splits: Splits, lexicon: Lexicon, out: Path, checkpoints: Path, recipe: Recipe, device: torch.device
) -> None:
    parent = _parent_folder(recipe)
    inherited = Manifest.read(parent) if parent else None
    if inherited and (inherited.architecture, inherited.format_version) != ("compact", 2):
        raise JointEDIError(f"{parent} has no encoder for each language to train on from; try --backbone bundled.")
    # Two small encoders with half of the cores each finish sooner than one after the other with all.
    threads = max(1, torch.get_num_threads() // len(LANGUAGES))
    with ProcessPoolExecutor(len(LANGUAGES), get_context("spawn"), torch.set_num_threads, (threads,)) as pool:
        train = partial(train_encoder, Lexicon(lexicon.entries), out, checkpoints, recipe, device)
        list(pool.map(train, LANGUAGES, map(splits.of_language, LANGUAGES)))

    familiar = _familiar_terms(splits)
    if parent:
        familiar |= set((parent / FAMILIAR_FILE).read_text(encoding="utf-8").splitlines())
    (out / FAMILIAR_FILE).write_text("".join(f"{term}\n" for term in sorted(familiar)), encoding="utf-8")
    credits = (inherited.training_data if inherited else []) + splits.credits()
    backbones = dict.fromkeys(public_name(recipe.backbone or BACKBONES[language]) for language in LANGUAGES)
    manifest = Manifest(
        format_version=2,
        architecture="compact",
        parent=inherited.version if inherited else ", ".join(backbones),
        window=recipe.window,
        training_data=list({credit.name: credit for credit in credits}.values()),
        training_settings=recipe.for_manifest(),
    )
    if inherited and not splits.ordinary:
        # The dev rows are then mostly written sentences that the parent knows, and would set thresholds too low.
        manifest.calibration = inherited.calibration
    else:
        console.log("Calibrating the int8 model on dev data")
        calibrate(CompactScorer.load(out, manifest, OnnxRunner), splits.dev, splits.ordinary)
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
        with loading_backbone(recipe.backbone):
            network = CompactNetwork.load(weights_path(parent, language), device)
            encoder = TokenEncoder.load(tokenizer_path(parent, language), recipe.window)
    else:
        texts = _vocabulary_texts(splits, lexicon, language)
        network, tokenizer = pruned_backbone(recipe.backbone or BACKBONES[language], language, texts, device)
        encoder = TokenEncoder(tokenizer, recipe.window)
    # Frozen, a word that training never saw still lies near its synonyms.
    network.encoder.embeddings.word_embeddings.requires_grad_(False)
    examples = splits.real + splits.written + splits.own
    if examples and language in recipe.languages:
        category_of = {
            e.candidate.meanings[e.sense]: e.label for e in examples if e.euphemistic and e.candidate.meanings
        }
        category_of |= {entry.meaning: entry.category for entry in lexicon.entries}
        learner = CompactLearner(network, encoder, recipe, category_of, splits.dev)
        name = LANGUAGE_NAMES[language]
        draw = Mixture(splits, lexicon, language).draw
        fit(learner, draw, recipe, checkpoints / language, lambda line: console.log(f"{name}: {line}"))
    export_model(network, encoder, out, language)


def _familiar_terms(splits: Splits) -> set[str]:
    examples = splits.real + splits.written + splits.own + splits.dev
    uses = Counter((e.candidate.language, e.candidate.term.lower()) for e in examples if e.term)
    often_seen = {term for (language, term), count in uses.items() if count >= _USES_OF_A_FAMILIAR_TERM[language]}
    return often_seen | {each.term.lower() for posts in splits.ordinary.values() for each in posts.everyday}


def _parent_folder(recipe: Recipe) -> Path | None:
    """Where the backbone is one of our own models."""
    folder = BUNDLED_MODEL if recipe.backbone == BUNDLED else Path(recipe.backbone)
    return folder if recipe.backbone and (folder / MANIFEST_FILE).is_file() else None


def _vocabulary_texts(splits: Splits, lexicon: Lexicon, language: Language) -> list[str]:
    candidates = (example.candidate for example in splits.real + splits.written + splits.own)
    texts = [" ".join([each.before, each.term, each.after, *each.meanings]) for each in candidates]
    texts += (post.text for post in splits.unlabelled)
    # A meaning is in English whatever its term's language.
    texts += (entry.meaning for entry in lexicon.entries)
    texts += (entry.term for entry in lexicon.entries if entry.language == language)
    return [spelt_out(legible(text)) for text in texts]
