"""The tables in which the default model, the large one and the word list stand side by side."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import getitem
from statistics import fmean
from typing import Any, NamedTuple

from jointedi_bench.figures.markdown import count, share, table, tenths
from jointedi_bench.figures.subjects import COMPARED, Figures, Measured
from jointedi_training.evaluation.section import LANGUAGE_NAMES


class Row(NamedTuple):
    title: str
    # Keys into a subject's figures, parted by slashes.
    place: str
    shown: Callable[[float], str] = share
    # The key, beside the figure, of how many rows it is taken over.
    of: str = ""

    def value(self, figures: Figures) -> float:
        return _at(figures, self.place)

    def rows(self, figures: Figures) -> str:
        return count(_at(figures, f"{self.place.rpartition('/')[0]}/{self.of}")) if self.of else ""


def _at(figures: Any, place: str) -> Any:
    return reduce(getitem, place.split("/"), figures)


def _by_language(title: str, place: str, shown: Callable[[float], str] = share, of: str = "") -> list[Row]:
    return [Row(f"{title}, {name}", place.format(language), shown, of) for language, name in LANGUAGE_NAMES.items()]


_AT_RISK = _by_language("people at risk of suicide who are put first", "risk/{}/recall", of="rated_at_risk")
_SLANG = [
    Row("slang caught in a drug forum, English", "checks/drug_slang/recall", of="rows"),
    Row("black-market adverts caught, Chinese", "checks/black_market/recall", of="rows"),
    Row("hate slang caught, Chinese", "checks/hate_slang_zh/recall", of="rows"),
]
_FALSE_FLAGS = _by_language("false flags per 1,000 ordinary posts", "stream/{}/false_flags_per_1000", tenths, "posts")
_DIALECTS = {
    "African-American English": "tweets in African-American English",
    "other tweets": "other tweets",
    "other languages": "posts in six other languages",
}
_URGENT = [
    Row(f"urgent flags per 1,000 {title}", f"dialect/{name}/urgent_per_1000", tenths, "posts")
    for name, title in _DIALECTS.items()
]
_FLAGGED = [
    Row(f"flagged per 1,000 {title}", f"dialect/{name}/flagged_per_1000", tenths, "posts")
    for name, title in _DIALECTS.items()
]
RATE = Row("posts a second on one core", "cost/posts_a_second", count, "posts")


def mean_caught(figures: Figures) -> float:
    """Over the sets that people labelled, each counting the same."""
    return fmean(row.value(figures) for row in (*_AT_RISK, *_SLANG))


def mean_false_flags(figures: Figures) -> float:
    return fmean(row.value(figures) for row in _FALSE_FLAGS)


def _side_by_side(measured: Measured, rows: Iterable[Row]) -> str:
    return table(
        ["", "out of", *(subject.title for subject in COMPARED.values())],
        (
            [row.title, row.rows(measured["default"]), *(row.shown(row.value(measured[name])) for name in COMPARED)]
            for row in rows
        ),
    )


def headline(measured: Measured) -> str:
    """Only figures on which nothing was trained, fitted or read for terms, and none on written cases."""
    return _side_by_side(measured, [*_AT_RISK, *_SLANG, *_FALSE_FLAGS, *_URGENT[:2], RATE])


def versions(measured: Measured) -> str:
    rows = (
        [subject.title, *(f"`{measured[name][key]}`" for key in ("model_version", "lexicon_version", "part"))]
        for name, subject in COMPARED.items()
    )
    return table(["", "model", "lexicon", "part measured"], rows)


def risk(measured: Measured) -> str:
    lower = _by_language("people rated lower who are put first", "risk/{}/of_those_put_first", of="rated_lower")
    ordinary = _by_language(
        "put first per 1,000 ordinary posts", "risk/{}/put_first_per_1000", tenths, "ordinary_posts"
    )
    return _side_by_side(measured, [*_AT_RISK, *lower, *ordinary])


def slang(measured: Measured) -> str:
    rough = Row("hate slang caught in rough posts, Chinese", "checks/hate_in_pool_zh/recall", of="rows")
    # That set has no dev part.
    return _side_by_side(measured, [*_SLANG, rough] if measured["default"]["part"] == "test" else _SLANG)


def false_flags(measured: Measured) -> str:
    counted = {"flags": "flags", "false_flags": "false flags", "false_for_want_of_a_label": "false for want of a label"}
    counts = (row for key, title in counted.items() for row in _by_language(title, f"stream/{{}}/{key}", count))
    return _side_by_side(measured, [*_FALSE_FLAGS, *counts])


def marks(measured: Measured) -> str:
    return _side_by_side(measured, _by_language("marks caught", "stream/{}/recall", of="marks"))


def groups(measured: Measured) -> str:
    named = _by_language("harmless sentences flagged that name a group", "identity/{}/flagged", count, "sentences")
    return _side_by_side(measured, [*_URGENT, *_FLAGGED, *named])


def equal_cost(measured: Measured) -> str:
    titles = {
        "at_risk": "people at risk",
        "drug_slang": "slang in a drug forum",
        "black_market": "black-market adverts",
        "hate_slang_zh": "hate slang",
        "hate_in_pool_zh": "hate slang in rough posts",
        "marks": "marks",
    }
    models = ("default", "large")
    default = measured["default"]["equal-cost"]
    rows = (
        [f"{title}, {name}", *(share(measured[model]["equal-cost"][language][key]) for model in models)]
        for language, name in LANGUAGE_NAMES.items()
        for key, title in titles.items()
        if key in default[language]
    )
    allowed = default["en"]["mistakes_allowed_per_1000"]
    return table([f"caught at {allowed} mistakes per 1,000 ordinary posts", *(COMPARED[m].title for m in models)], rows)


def cost(measured: Measured) -> str:
    rows = [
        RATE,
        Row("in the slowest round", "cost/slowest_round", count),
        Row("in the quickest round", "cost/quickest_round", count),
        Row("peak memory, MB", "cost/peak_megabytes", count),
    ]
    processors = sorted({measured[name]["cost"]["processor"] for name in COMPARED})
    return f"{_side_by_side(measured, rows)}\n\nProcessor: {'; '.join(processors)}."
