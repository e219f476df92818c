"""A short training on verdicts, held close to the model in service by replaying what that would answer."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from jointedi_core.categories import LANGUAGES
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.calibrator import write_term_uses
from jointedi_core.models.compact.backbone import trained_encoder
from jointedi_core.models.compact.encoding import tokenizer_path, weights_path
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.first_stage import FirstStage, term_key
from jointedi_core.models.manifest import DataCredit, Manifest
from jointedi_core.models.upgrading import stored_term_uses
from jointedi_training.compact.learner import CompactLearner
from jointedi_training.compact.padding import pieces_kept
from jointedi_training.compact.teachers import Teacher, encoder_in
from jointedi_training.datasets.corpus import written_spans
from jointedi_training.datasets.example import UNSURE, Example
from jointedi_training.datasets.risk import is_risk, sentence_example, written_sentences
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.loop import fit
from jointedi_training.progress import Say
from jointedi_training.recipe import Recipe

# For each language that has verdicts.
_REPLAYED = 4000
# Sentences with the verdicts' own terms, whose other sense is what is likeliest to be forgotten.
_REPLAYED_NEIGHBOURS = 300
_REPLAYED_AT_RISK = 200
# Whole sentences that are asked about for risk.
_REPLAYED_SENTENCES = 500
# Few verdicts are repeated until there are about this many.
_VERDICT_ROWS = 1400
_MOST_REPEATS = 6
# Each time that a verdict is shown, so that the network learns all of its cues, and not just the first that will do.
_WORDS_DROPPED = 0.3
_VERDICTS = "moderators' verdicts"


def draw_replay(verdicts: Sequence[Example]) -> list[Example]:
    rng, terms = random.Random(0), {example.term for example in verdicts} - {""}
    replay: dict[Example, None] = {}
    for language in sorted({example.candidate.language for example in verdicts}):
        written = list(stream_examples(written_spans(language), Lexicon.packaged()))
        neighbours = [example for example in written if example.term in terms]
        replay |= dict.fromkeys(rng.sample(neighbours, min(len(neighbours), _REPLAYED_NEIGHBOURS)))
        replay |= dict.fromkeys(rng.sample(written, _REPLAYED))
        replay |= dict.fromkeys(rng.sample([e for e in written if is_risk(e.stances)], _REPLAYED_AT_RISK))
        replay |= dict.fromkeys(map(sentence_example, rng.sample(written_sentences(language), _REPLAYED_SENTENCES)))
    return list(replay)


def tune(
    parent: Path, verdicts: Sequence[Example], replay: Sequence[Example], out: Path, device: torch.device, say: Say
) -> None:
    """Writes a model folder that keeps its parent's calibration, and its encoder for a language with no verdicts."""
    manifest = Manifest.read(parent)
    recipe = Recipe(
        manifest.version,
        manifest.window,
        epochs=3,
        batch_size=24,
        learning_rate=2e-4,
        warmup=0.1,
        averaged=0.3,
        label_share=1.0,
    )
    out.mkdir(parents=True)
    write_term_uses(out, stored_term_uses(parent))
    # The first stage must not settle the coded uses that the network is about to learn.
    FirstStage.read(parent).sparing({term_key(each.candidate) for each in verdicts if each.euphemistic}).write(out)
    for language in LANGUAGES:
        own, replayed = ([e for e in rows if e.candidate.language == language] for rows in (verdicts, replay))
        if not own:
            for path in (weights_path, tokenizer_path):
                shutil.copyfile(path(parent, language), path(out, language))
            continue
        say(f"Asking {manifest.version} about {len(replayed):,} sentences to replay")
        network, encoder = trained_encoder(parent, language, manifest.window, device)
        # Frozen, a word that no verdict holds still lies near its synonyms that do.
        network.encoder.embeddings.requires_grad_(False)
        # A replayed sentence has no label, so its target is the parent's answer.
        unlabelled = [Example(example.candidate, UNSURE) for example in replayed]
        # A verdict counts in the term's own sentence and among its neighbours.
        views = own + [replace(example, candidate=example.window or example.candidate) for example in own]
        rows = views * min(max(1, _VERDICT_ROWS // len(views)), _MOST_REPEATS)
        teacher = Teacher(encoder_in(parent, language, manifest.window, device))
        # With dropout, replay would move a model that already gives the replayed answers.
        learner = CompactLearner(network.without_dropout(), encoder, recipe, {}, teachers=[teacher])
        fit(learner, partial(_epoch, rows, unlabelled), recipe, out.with_name(f"checkpoint-{language}"), say)
        export_model(network, encoder, out, language)

    credit = DataCredit(name=_VERDICTS, rows=len(verdicts), labelled_by="its reviewers", licence="the team's own")
    changes = {
        "parent": manifest.version,
        "scores": {},
        "lineage": [],
        "data_hashes": {},
        "training_data": [*(data for data in manifest.training_data if data.name != _VERDICTS), credit],
        "training_settings": recipe.for_manifest(),
    }
    manifest.model_copy(update=changes).write(out)


def _epoch(verdicts: list[Example], replayed: list[Example], rng: random.Random) -> list[Example]:
    def thinned(text: str) -> str:
        return "".join(pieces_kept(text, _WORDS_DROPPED, rng))

    shown = [
        each.changed(before=thinned(each.candidate.before), after=thinned(each.candidate.after)) for each in verdicts
    ]
    return shown + replayed
