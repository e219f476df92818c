"""A proposed term, as a row that a team can paste into its lexicon."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from jointedi_core.categories import Language
from jointedi_core.inputs.tables import as_cell
from jointedi_core.lexicon.entry import Entry
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_core.lexicon.rows import ENTRY_COLUMNS, entry_cells
from jointedi_core.scorer import Candidate

EXAMPLES = 3
# What a proposal is asked about, and the meaning that its row starts with.
GENERAL_MEANINGS = {
    "body functions/parts": "a private body part or bodily function",
    "death": "to die or to kill",
    "employment/finances": "losing a job, or being poor",
    "physical/mental attributes": "old, fat, disabled or pregnant",
    "sexual activity": "sex, sex work or an affair",
    "politics": "state violence, prison, migration or abortion",
    "substances": "a drug or alcohol, or using one",
    "weapon": "a gun or its ammunition",
    "gender": "sexist slur for a woman or a man",
    "racist": "slur for people of a race or religion",
    "homosexual": "slur for gay people",
    "region": "slur for people from a country or region",
    "fraud": "a scam, stolen data or a black-market service",
    "gambling": "gambling or betting",
    "contact": "a way to message the seller",
}


def typical_entry(lexicon: Lexicon, language: Language, category: str, term: str = "") -> Entry:
    severity, area = lexicon.usual_kind(category) or ("coded", category)
    meaning = GENERAL_MEANINGS.get(category, category)
    return Entry(term, language, category, meaning, severity, area, inflect="no", source="discovered")


@dataclass(frozen=True)
class Proposal:
    entry: Entry
    # From 0 to 1: how coded the model finds a sample of its uses, discounted where the other evidence is weak.
    score: float
    uses: int
    examples: tuple[str, ...]
    # Further columns, by name.
    evidence: Mapping[str, object] = field(default_factory=dict)


def as_example(use: Candidate) -> str:
    return f"{use.before}[{use.term}]{use.after}"


def write_proposals(proposals: Sequence[Proposal], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    further = list(proposals[0].evidence) if proposals else []
    writer.writerow([*ENTRY_COLUMNS, "score", "uses", *(f"example {n + 1}" for n in range(EXAMPLES)), *further])
    for proposal in proposals:
        examples = (*proposal.examples, *[""] * EXAMPLES)[:EXAMPLES]
        evidence = map(as_cell, (*examples, *proposal.evidence.values()))
        writer.writerow([*entry_cells(proposal.entry), f"{proposal.score:.2f}", proposal.uses, *evidence])
