"""Planting new words in real posts, and seeing whether they are found whole."""

from collections import Counter
from itertools import product
from pathlib import Path

from jointedi_core.categories import LANGUAGES
from jointedi_core.detector import Detector
from jointedi_core.discovery.new_words import PROPOSED_SCORE, find_new_words
from jointedi_core.discovery.past import Past
from jointedi_training.datasets.sources import Part
from jointedi_training.evaluation.planting import ORDINARY_POSTS, USES, plant
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Section, Table

_TOP = 20
# The method is fitted to the seeds up to 19, so only later ones measure it.
_DEV_SEEDS, _TEST_SEEDS = (0, 1, 2), (20, 21, 22, 23, 24)


def discovery_section(detector: Detector, data: Path, split: Part) -> Section:
    section, rows = Section("discovery"), []
    planted, found, named, proposed = (Counter[str]() for _ in range(4))
    for seed, language in product(_TEST_SEEDS if split == "test" else _DEV_SEEDS, LANGUAGES):
        planting, past = plant(data, detector.lexicon, language, seed), Past()
        past.add(planting.past)
        words = find_new_words(planting.recent, past, detector.lexicon, detector.scorer, _TOP)
        categories = {word.entry.term: word.entry.category for word in words}
        at_the_desk = {word.entry.term for word in words if word.score >= PROPOSED_SCORE}
        for each in planting.planted:
            planted[each.kind] += 1
            found[each.kind] += each.word in categories
            named[each.kind] += categories.get(each.word) == each.category
            proposed[each.kind] += each.word in at_the_desk
        missed = [f"{each.word} ({each.replaces})" for each in planting.planted if each.word not in categories]
        section.figures.setdefault(language, []).append(count := len(planting.planted) - len(missed))
        others = at_the_desk.difference(each.word for each in planting.planted)
        rows.append([LANGUAGE_NAMES[language], str(seed), str(count), ", ".join(missed), str(len(others))])
    title = f"Of ten new words, with {USES} uses each among {ORDINARY_POSTS:,} posts, those in the top {_TOP}"
    section.tables.append(Table(title, ["", "seed", "found", "missed (in place of)", "other words at the desk"], rows))
    by_kind = {kind: [planted[kind], found[kind], named[kind], proposed[kind]] for kind in planted}
    kind_rows = [[kind, *map(str, counts)] for kind, counts in by_kind.items()]
    header = ["", "planted", "found", "in the right category", "at the desk"]
    section.tables.append(Table("By kind", header, kind_rows))
    section.figures["kinds"] = by_kind
    return section
