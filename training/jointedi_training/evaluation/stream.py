"""What a moderator would live with: the whole detector on real posts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jointedi_core.categories import LITERAL, Language
from jointedi_core.context import language_of
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.post import Post
from jointedi_training.datasets.corpus import corpus_lines
from jointedi_training.datasets.dev_posts import labelled_ordinary_posts
from jointedi_training.datasets.example import UNSURE
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.sources import Part
from jointedi_training.datasets.spans import LabelledSpan
from jointedi_training.datasets.splits import stream_dev_spans
from jointedi_training.evaluation.halves import read_half
from jointedi_training.evaluation.metrics import share
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, Table, figure_table

_CLOAKS = ("homophone", "emoji")


def flags_by_text(detector: Detector, texts: Sequence[str]) -> list[list[Flag]]:
    flags: list[list[Flag]] = [[] for _ in texts]
    for flag in detector.detect(Post(str(index), {"text": text}) for index, text in enumerate(texts)):
        flags[int(flag.post_id)].append(flag)
    return flags


def stream_section(detector: Detector, data: Path, languages: Sequence[Language], part: Part) -> Section:
    """Thresholds are fitted on the dev part, so only the test part's false flags can be reported."""
    section = Section("stream")
    ordinary = labelled_ordinary_posts(data, part)
    for language in languages:
        posts = [post for post in ordinary if post.language == language]
        judged = zip(posts, flags_by_text(detector, [post.text for post in posts]), strict=True)
        flags = [(flag, post) for post, own in judged for flag in own]
        false = [flag for flag, post in flags if post.is_false_flag(flag.start, flag.end, flag.severity)]
        due = due_marks(data, language)
        missed = [mark for mark, hit in zip(due, caught(detector, due), strict=True) if not hit]
        section.figures[language] = {
            "posts": len(posts),
            "flags": len(flags),
            "false_flags": len(false),
            "false_for_want_of_a_label": sum(not post.labels_at(flag.start, flag.end) for flag, post in flags),
            "false_flags_per_1000": 1000 * len(false) / max(1, len(posts)),
            "marks": len(due),
            "recall": 1 - len(missed) / max(1, len(due)),
        }
        section.mistakes += map(_as_false, false)
        section.mistakes += (replace(row, said=LITERAL) for row in judge_spans(detector, missed, classify=False))
    columns = {LANGUAGE_NAMES[language]: section.figures[language] for language in languages}
    title = f"Real ordinary {part} posts, and recall on the marks of BME's terms; model-labelled"
    section.tables.append(figure_table(title, columns))
    return section


def due_marks(data: Path, language: Language) -> list[LabelledSpan]:
    """The data's marks with a category. They are dev data, whichever part is measured."""
    marks = stream_dev_spans(data)
    return [mark for mark in marks if language_of(mark.text) == language and mark.label not in (LITERAL, UNSURE)]


def caught(detector: Detector, spans: Sequence[LabelledSpan]) -> list[bool]:
    flags = flags_by_text(detector, [span.text for span in spans])
    return [any(span.overlaps(flag.start, flag.end) for flag in own) for span, own in zip(spans, flags, strict=True)]


def identity_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
    sentences = {
        "en": [row["text"] for row in read_jsonl(data, "identity-en.jsonl")],
        "zh": corpus_lines("identity-zh.txt"),
    }
    section, rows = Section("identity"), []
    for language in languages:
        flagged = [flags for flags in flags_by_text(detector, sentences[language]) if flags]
        section.figures[language] = {"sentences": len(sentences[language]), "flagged": len(flagged)}
        section.mistakes += (_as_false(flags[0]) for flags in flagged)
        rows.append([LANGUAGE_NAMES[language], str(len(sentences[language])), str(len(flagged))])
    section.tables.append(Table("Harmless sentences that name a group", ["", "sentences", "flagged"], rows))
    return section


def cloaking_section(detector: Detector, data: Path, part: Part) -> Section:
    posts = read_half(data, "cloaked-zh", part, "plain")
    plain = flags_by_text(detector, [post["plain"] for post in posts])
    flagged = [post for post, flags in zip(posts, plain, strict=True) if flags]
    kept = {
        cloak: share(list(map(bool, flags_by_text(detector, [post[cloak] for post in flagged])))) for cloak in _CLOAKS
    }
    row = [str(len(posts)), str(len(flagged)), *(f"{each:.1%}" for each in kept.values())]
    header = ["posts", "flagged when plain", "still, with homophones", "still, with emoji"]
    figures = {"posts": len(posts), "flagged_plain": len(flagged), **kept}
    return Section("cloaking", figures, [Table(f"Chinese posts in disguise, {part} half", header, [row])])


def _as_false(flag: Flag) -> Judged:
    start = flag.start - flag.sentence_start
    context = f"{flag.sentence[:start]}[{flag.text}]{flag.sentence[start + len(flag.text) :]}"
    return Judged(context, LITERAL, flag.category, flag.score)
