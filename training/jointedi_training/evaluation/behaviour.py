"""Whether the detector sorts plain cases as any moderator would, and keeps its flags among other sentences."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from jointedi_core.categories import Language
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_training.datasets.corpus import CORPUS
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.sources import ORDINARY_SOURCES, Part, public_posts
from jointedi_training.datasets.unseen import BEHAVIOUR_FILE
from jointedi_training.evaluation.metrics import share
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, figure_table
from jointedi_training.evaluation.stream import flags_by_text

_POSTS_TRIED = 4000
_JOINERS = {
    "en": {"sentences": ". ", "spaces": " ", "commas": ", "},
    "zh": {"sentences": "。", "spaces": " ", "commas": "，"},
}


def urgency(flags: Sequence[Flag]) -> str:
    """A post is as urgent as its first flag by priority."""
    return max(flags, key=lambda flag: flag.rank).urgency if flags else "quiet"


def behaviour_section(detector: Detector) -> Section:
    cases = list(read_jsonl(CORPUS, BEHAVIOUR_FILE))
    section, right = Section("behaviour"), defaultdict[str, list[bool]](list)
    for case, flags in zip(cases, flags_by_text(detector, [case["text"] for case in cases]), strict=True):
        for kind in ("all", case["kind"]):
            right[kind].append(urgency(flags) == case["want"])
        if urgency(flags) != case["want"]:
            score = max((flag.score for flag in flags), default=0)
            section.mistakes.append(Judged(case["text"], case["want"], urgency(flags), score))
    section.figures = {"cases": len(cases)} | {kind: share(outcomes) for kind, outcomes in right.items()}
    section.tables.append(figure_table("Written cases that are sorted right, by kind", {"": section.figures}))
    return section


def neighbours_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    """Each flagged post is put between two ordinary ones that have no flag, and must keep one on its own words."""
    section, rng = Section("neighbours"), random.Random(0)
    for language in languages:
        posts = [post for post in public_posts(data).values() if (post.language, post.part) == (language, part)]
        posts = rng.sample(posts, min(len(posts), _POSTS_TRIED))
        judged = list(zip(posts, flags_by_text(detector, [post.text for post in posts]), strict=True))
        quiet = [post.text for post, flags in judged if not flags and post.source in ORDINARY_SOURCES]
        trios = [(rng.choice(quiet), post.text, rng.choice(quiet)) for post, flags in judged if flags]
        figures = section.figures[language] = {"flagged_alone": len(trios)}
        for name, joiner in _JOINERS[language].items():
            among = flags_by_text(detector, list(map(joiner.join, trios)))
            kept = [
                any(flag.end > len(before + joiner) and flag.start < len(before + joiner + own) for flag in flags)
                for (before, own, _), flags in zip(trios, among, strict=True)
            ]
            figures[f"kept_when_joined_by_{name}"] = share(kept)
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    section.tables.append(figure_table(f"Real {part} posts between two ordinary ones", columns))
    return section
