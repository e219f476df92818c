"""Hiding terms from the lexicon, and seeing whether `discover` finds them again.

The model has trained on them, so this flatters its ranking of a word that is truly new.
"""

from collections import Counter
from pathlib import Path

from jointedi_core.categories import LANGUAGES
from jointedi_core.detector import Detector
from jointedi_core.lexicon.lexicon import Lexicon
from jointedi_training.datasets.corpus import public_spans
from jointedi_training.datasets.jsonl import read_pool
from jointedi_training.datasets.sources import ORDINARY_SOURCES
from jointedi_training.datasets.spans import stream_examples
from jointedi_training.discovery.discover import discover_terms
from jointedi_training.evaluation.section import Section, Table

_FEWEST_CODED_USES = 10
_ONE_IN_HIDDEN = 15
_TOP = 100
_POOLS = (*ORDINARY_SOURCES, "davidson", "tweeteval-hate", "cold", "swsr")


def discovery_section(detector: Detector, data: Path) -> Section:
    entries = detector.lexicon.entries
    pooled = (span for post, span in public_spans(data) if post.source in _POOLS)
    uses = Counter((example.term, example.label) for example in stream_examples(pooled, detector.lexicon))
    hidden = [entry for entry in entries if uses[entry.term, entry.category] >= _FEWEST_CODED_USES][::_ONE_IN_HIDDEN]
    hidden_terms = {entry.term for entry in hidden}
    remaining = Lexicon(entry for entry in entries if entry.term not in hidden_terms)
    ranks: dict[str, int | None] = {}
    for language in LANGUAGES:
        own = [entry for entry in hidden if entry.language == language]
        categories = sorted({entry.category for entry in own})
        proposals = discover_terms(read_pool(data, language).values(), remaining, detector.scorer, categories, _TOP)
        for entry in own:
            find = Lexicon([entry]).matcher.find
            listed = [
                p.entry.term for p in proposals if (p.entry.language, p.entry.category) == (language, entry.category)
            ]
            # Any form of the term counts, but not a longer word that holds it.
            whole = [[(match.start, match.end) for match in find(term)] == [(0, len(term))] for term in listed]
            ranks[entry.term] = whole.index(True) + 1 if any(whole) else None
    found = sum(rank is not None for rank in ranks.values())
    rows = [[entry.term, entry.category, str(ranks[entry.term] or "not found")] for entry in hidden]
    table = Table(
        f"Hidden terms in their category's top {_TOP}: {found} of {len(ranks)}", ["term", "category", "rank"], rows
    )
    return Section("discovery", {"hidden": len(ranks), "found": found, "ranks": ranks}, [table])
