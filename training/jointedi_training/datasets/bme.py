"""BME, the paper's data set."""

from dataclasses import dataclass
from pathlib import Path

import orjson

from jointedi_core.categories import Language
from jointedi_core.context import candidate_at
from jointedi_core.models.manifest import DataCredit
from jointedi_training.datasets.example import Example
from jointedi_training.datasets.jsonl import data_file

_FOLDERS = {"en": "English", "zh": "Chinese"}
_ENGLISH_LABELS = {
    "身体功能/部位": "body functions/parts",
    "死亡": "death",
    "就业/财务": "employment/finances",
    "身体/心理属性": "physical/mental attributes",
    "性": "sexual activity",
    "性别": "gender",
    "种族": "racist",
    "同性恋": "homosexual",
    "地区": "region",
}


@dataclass(frozen=True, slots=True)
class BmeRow:
    sentence: str
    example: Example


def read_bme(data: Path, language: Language, split: str) -> list[BmeRow]:
    path = data_file(data, f"bme/{_FOLDERS[language]}/{split}.json")
    return [_row(record, language) for record in orjson.loads(path.read_bytes())]


def bme_examples(data: Path, languages: tuple[Language, ...], split: str) -> list[Example]:
    return [row.example for language in languages for row in read_bme(data, language, split)]


def bme_credit(rows: int) -> DataCredit:
    return DataCredit(
        name="BME, train split",
        rows=rows,
        labelled_by="five linguists, for Hu et al.",
        licence="research use only; part is from ToxiCN (CC BY-NC-ND 4.0)",
    )


def _row(record: dict[str, str], language: Language) -> BmeRow:
    # Sentences hold other angle brackets too, such as <url>.
    masked, term = record["mask_sentence"], record["candidate"]
    start = masked.lower().index(f"<{term.lower()}>")
    end = start + len(term)
    text = masked[:start] + masked[start + 1 : end + 1] + masked[end + 2 :]
    label = _ENGLISH_LABELS.get(record["label"], record["label"])
    return BmeRow(record["sentence"], Example(candidate_at(text, start, end), label))
