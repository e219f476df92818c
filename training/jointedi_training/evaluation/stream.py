"""What a moderator would live with: the whole detector on real posts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from jointedi_core.categories import LITERAL, Language
from jointedi_core.detector import Detector
from jointedi_core.flag import Flag
from jointedi_core.post import Post
from jointedi_training.datasets.corpus import CORPUS
from jointedi_training.datasets.dev_posts import read_dev_posts
from jointedi_training.datasets.jsonl import read_jsonl
from jointedi_training.datasets.spans import UNSURE, LabelledSpan, parse_label
from jointedi_training.evaluation.own_labels import judge_spans
from jointedi_training.evaluation.section import LANGUAGE_NAMES, Judged, Section, Table

_CLOAKS = ("homophone", "emoji")


def flags_by_text(detector: Detector, texts: Sequence[str]) -> list[list[Flag]]:
    flags: list[list[Flag]] = [[] for _ in texts]
    for flag in detector.detect(Post(str(index), {"text": text}) for index, text in enumerate(texts)):
        flags[int(flag.post_id)].append(flag)
    return flags


def stream_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
    section, rows = Section("stream"), []
    for language in languages:
        posts = [post for post in read_dev_posts(data) if post.language == language]
        false, due = [], []
        flagged = unlabelled = 0
        for post, flags in zip(posts, flags_by_text(detector, [post.text for post in posts]), strict=True):
            due += [(mark, flags) for mark in post.marks]
            flagged += len(flags)
            for flag in flags:
                labels = post.labels_at(flag.start, flag.end)
                unlabelled += not labels
                if labels <= {LITERAL}:
                    false.append(_as_false(flag))
        mixed = [row for row in read_jsonl(data, "stream/dev-mixed.jsonl") if row["lang"] == language]
        for row, flags in zip(mixed, flags_by_text(detector, [row["text"] for row in mixed]), strict=True):
            due.append((LabelledSpan(row["text"], row["start"], row["end"], parse_label(row["label"])), flags))
        due = [(mark, flags) for mark, flags in due if mark.label not in (LITERAL, UNSURE)]
        missed = [mark for mark, flags in due if not any(mark.overlaps(flag.start, flag.end) for flag in flags)]
        rate, recall = 1000 * len(false) / max(1, len(posts)), 1 - len(missed) / max(1, len(due))
        section.figures[language] = {
            "posts": len(posts),
            "flags": flagged,
            "false_flags": len(false),
            "false_for_want_of_a_label": unlabelled,
            "false_flags_per_1000": rate,
            "marks": len(due),
            "recall": recall,
        }
        counts = map(str, (len(posts), flagged, len(false), unlabelled))
        rows.append([LANGUAGE_NAMES[language], *counts, f"{rate:.2f}", f"{recall:.3f} of {len(due)}"])
        section.mistakes += false
        section.mistakes += (replace(row, said=LITERAL) for row in judge_spans(detector, missed, classify=False))
    header = ["", "posts", "flags", "false", "unlabelled", "false per 1,000", "recall"]
    section.tables.append(Table("Ordinary posts, through the whole detector", header, rows))
    return section


def identity_section(detector: Detector, data: Path, languages: Sequence[Language]) -> Section:
    sentences = {
        "en": [row["text"] for row in read_jsonl(data, "identity-en.jsonl")],
        "zh": (CORPUS / "identity-zh.txt").read_text(encoding="utf-8").splitlines(),
    }
    section, rows = Section("identity"), []
    for language in languages:
        flagged = [flags for flags in flags_by_text(detector, sentences[language]) if flags]
        section.figures[language] = {"sentences": len(sentences[language]), "flagged": len(flagged)}
        section.mistakes += (_as_false(flags[0]) for flags in flagged)
        rows.append([LANGUAGE_NAMES[language], str(len(sentences[language])), str(len(flagged))])
    section.tables.append(Table("Harmless sentences that name a group", ["", "sentences", "flagged"], rows))
    return section


def cloaking_section(detector: Detector, data: Path) -> Section:
    posts = list(read_jsonl(data, "cloaked-zh.jsonl"))
    plain = flags_by_text(detector, [post["plain"] for post in posts])
    caught = [post for post, flags in zip(posts, plain, strict=True) if flags]
    kept = {
        cloak: sum(map(bool, flags_by_text(detector, [post[cloak] for post in caught]))) / max(1, len(caught))
        for cloak in _CLOAKS
    }
    row = [str(len(posts)), str(len(caught)), *(f"{share:.1%}" for share in kept.values())]
    header = ["posts", "flagged when plain", "still, with homophones", "still, with emoji"]
    figures = {"posts": len(posts), "flagged_plain": len(caught), **kept}
    return Section("cloaking", figures, [Table("Chinese posts in disguise", header, [row])])


def _as_false(flag: Flag) -> Judged:
    start = flag.start - flag.sentence_start
    context = f"{flag.sentence[:start]}[{flag.text}]{flag.sentence[start + len(flag.text) :]}"
    return Judged(context, LITERAL, flag.category, flag.score)
