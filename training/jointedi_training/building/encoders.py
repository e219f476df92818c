"""The stages that train one language's encoder. Each is a folder under `work`."""

import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from jointedi_core.categories import Language
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.models.compact.adapters import export_merged, whole_backbone
from jointedi_core.models.compact.backbone import trained_encoder
from jointedi_core.models.compact.encoding import TokenEncoder
from jointedi_core.models.compact.export import export_model
from jointedi_core.models.compact.network import CompactNetwork
from jointedi_training.building import plan
from jointedi_training.building.stages import checkpoints_in, staged
from jointedi_training.compact.adapters import adapter_of, with_adapter
from jointedi_training.compact.learner import CompactLearner
from jointedi_training.compact.mixture import Mixture
from jointedi_training.compact.padding import Draw, padded_draws
from jointedi_training.compact.questions import Questions
from jointedi_training.compact.teachers import Teacher, encoder_in
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.splits import Splits
from jointedi_training.evaluation.section import LANGUAGE_NAMES
from jointedi_training.loop import fit
from jointedi_training.progress import saying_as
from jointedi_training.recipe import Recipe

SPLITS_FILE = "splits.pickle"
ADAPTER_FILE = "adapter.safetensors"
_QUESTIONS_FILE = "questions.pickle"
_ANSWERS_FILE = "answers.npy"
_DEV_ROWS = 1000


@dataclass
class EncoderChain:
    """Each method gives a stage's folder, and first makes it and those before it if they are missing."""

    work: Path
    first: Path
    # The stages that hold SPLITS_FILE: for the teachers; with the corrections; and the finishing rows alone.
    rows: Path
    corrected_rows: Path
    finishing_rows: Path
    lexicon: Lexicon
    device: torch.device
    language: Language

    def tutor(self) -> Path:
        def make(out: Path) -> None:
            network, encoder = trained_encoder(self.first, self.language, plan.WINDOW, self.device)
            # Frozen, a word that training never saw still lies near its synonyms.
            network.encoder.embeddings.word_embeddings.requires_grad_(False)
            self._fit(network, encoder, plan.TUTOR, Mixture(self._splits, self.lexicon, self.language).draw, out)
            export_model(network, encoder, out, self.language)

        return self._staged("tutor", (self.first.name, self.rows.name, plan.TUTOR), make)

    def adapter(self, name: str) -> Path:
        recipe, tutor = plan.ADAPTERS[self.language][name], self.tutor()

        def make(out: Path) -> None:
            torch.manual_seed(recipe.seed)
            whole = partial(whole_backbone, recipe.backbone, self.language, plan.WINDOW, self.device)
            network, encoder = whole()
            draw = Mixture(self._splits, self.lexicon, self.language, plan.ADAPTERS_EMPHASIS).draw
            self._fit(with_adapter(network.without_dropout()), encoder, recipe, draw, out, reader=self._teacher(tutor))
            save_file(adapter_of(network), out / ADAPTER_FILE)
            export_merged(*whole(), out / ADAPTER_FILE, out, self.language)

        return self._staged(name, (tutor.name, recipe, plan.ADAPTERS_EMPHASIS), make)

    def questions(self) -> Path:
        def make(out: Path) -> None:
            splits = stored_splits(self.corrected_rows).of_language(self.language)
            drawn = Questions(splits, self.lexicon, self.language).draw(random.Random(0))
            (out / _QUESTIONS_FILE).write_bytes(pickle.dumps(drawn))

        return self._staged("questions", self.corrected_rows.name, make)

    def answers(self, teacher: Path) -> Path:
        def make(out: Path) -> None:
            np.save(out / _ANSWERS_FILE, self._teacher(teacher).uses([each.candidate for each in self._questions]))

        return self._staged("answers", (teacher.name, self.questions().name), make)

    def student(self) -> Path:
        tutor = self.tutor()
        answers = {each: self.answers(each) for each in (tutor, *map(self.adapter, plan.ADAPTERS[self.language]))}

        def make(out: Path) -> None:
            asked = [example.candidate for example in self._questions]
            teachers = [self._teacher(folder, self._teacher(tutor)) for folder in answers]
            for teacher, folder in zip(teachers, answers.values(), strict=True):
                teacher.remember(dict(zip(asked, np.load(folder / _ANSWERS_FILE), strict=True)))
            epoch = self._questions + [example for example in self._questions if example.trusted]
            network, encoder = trained_encoder(tutor, self.language, plan.WINDOW, self.device)
            self._fit(network.without_dropout(), encoder, plan.STUDENT, lambda _: epoch, out, *teachers)
            export_model(network, encoder, out, self.language)

        return self._staged("student", ([folder.name for folder in answers.values()], plan.STUDENT), make)

    def finished(self) -> Path:
        student = self.student()

        def make(out: Path) -> None:
            rows = stored_splits(self.finishing_rows).of_language(self.language)
            replayed = random.Random(0).sample(self._questions, min(len(self._questions), plan.REPLAYED))
            epoch = (rows.written + rows.risk) * plan.FINISHING_REPEATS + replayed
            network, encoder = trained_encoder(student, self.language, plan.WINDOW, self.device)
            network.encoder.embeddings.requires_grad_(False)
            self._fit(network.without_dropout(), encoder, plan.FINISHED, lambda _: epoch, out, self._teacher(student))
            export_model(network, encoder, out, self.language)

        inputs = student.name, self.finishing_rows.name, plan.FINISHED, plan.FINISHING_REPEATS, plan.REPLAYED
        return self._staged("finished", inputs, make)

    @cached_property
    def _splits(self) -> Splits:
        return stored_splits(self.rows).of_language(self.language)

    @cached_property
    def _questions(self) -> list[Example]:
        questions: list[Example] = pickle.loads((self.questions() / _QUESTIONS_FILE).read_bytes())
        return questions

    def _staged(self, name: str, inputs: object, make: Callable[[Path], None]) -> Path:
        return staged(self.work, f"{self.language}-{name}", inputs, make)

    def _teacher(self, folder: Path, reader_of_meanings: Teacher | None = None) -> Teacher:
        return Teacher(encoder_in(folder, self.language, plan.WINDOW, self.device), reader_of_meanings)

    def _fit(
        self,
        network: CompactNetwork,
        encoder: TokenEncoder,
        recipe: Recipe,
        draw: Draw,
        out: Path,
        *teachers: Teacher,
        reader: Teacher | None = None,
    ) -> None:
        splits = self._splits
        category_of, dev = splits.categories_of_meanings(self.lexicon), splits.dev[:: 1 + len(splits.dev) // _DEV_ROWS]
        learner = CompactLearner(network, encoder, recipe, category_of, dev, teachers, reader)
        say = saying_as(f"{LANGUAGE_NAMES[self.language]} {out.name.split('-')[1]}")
        fit(
            learner, padded_draws(draw, splits, self.language, recipe.padded), recipe, checkpoints_in(out) / "last", say
        )


def stored_splits(rows: Path) -> Splits:
    splits: Splits = pickle.loads((rows / SPLITS_FILE).read_bytes())
    return splits
