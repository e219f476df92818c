"""The tables of what is measured for the default model alone."""

from jointedi_bench.figures.markdown import count, share, table
from jointedi_bench.figures.subjects import Figures, Measured
from jointedi_training.evaluation.section import LANGUAGE_NAMES


def _by_language(section: Figures, titles: dict[str, str]) -> str:
    """A row for each figure that has a title. Whole numbers are counts, and the others shares."""
    rows = ([title, *(_cell(section[language][key]) for language in LANGUAGE_NAMES)] for key, title in titles.items())
    return table(["", *LANGUAGE_NAMES.values()], rows)


def _cell(value: float) -> str:
    return count(value) if isinstance(value, int) else share(value)


def neighbours(measured: Measured) -> str:
    titles = {
        "flagged_alone": "posts that are flagged alone",
        "kept_when_joined_by_sentences": "still flagged when joined by full stops",
        "kept_when_joined_by_commas": "by commas",
        "kept_when_joined_by_spaces": "by spaces alone",
    }
    return _by_language(measured["default"]["neighbours"], titles)


def first_stage(measured: Measured) -> str:
    section = measured["default"]["first-stage"]
    titles = {
        "matches": "matches in ordinary posts",
        "settled": "of those, settled",
        "flags_without_it": "their flags without the first stage",
        "flags_with_it": "their flags with it",
    }
    lost = " and ".join(f"{section[key]['most_recall_lost']:.3f} in {name}" for key, name in LANGUAGE_NAMES.items())
    return f"{_by_language(section, titles)}\n\nThe most that it takes from any recall above is {lost}."


def calibration(measured: Measured) -> str:
    return _by_language(measured["default"]["calibration"], {"stream": "expected calibration error, ten bins"})


def intent(measured: Measured) -> str:
    return _by_language(
        measured["default"]["intent"], {"flagged_spans": "flagged terms", "intent_right": "intent right"}
    )


def priority(measured: Measured) -> str:
    titles = {
        "EDOS": "EDOS, English: sexist or not",
        "COLD and SWSR": "COLD and SWSR, Chinese: offensive or sexist, or not",
    }
    section = measured["default"]["priority"]
    keys = ("flagged_posts", "auc_of_priority", "auc_of_score")
    rows = ([title, *(_cell(section[name][key]) for key in keys)] for name, title in titles.items())
    return table(["", "flagged posts", "by priority", "by score"], rows)


def classify(measured: Measured) -> str:
    titles = {
        "rows": "rows",
        "all_terms": "all terms",
        "polite_terms": "polite terms",
        "coded_terms": "coded terms",
        "terms_in_both_senses": "only terms whose rarer sense has a tenth of their uses",
    }
    return _by_language(measured["default"]["classify"], titles)


def new_terms(measured: Measured) -> str:
    titles = {
        "written_rows": "model-written sentences",
        "coded_uses_fire": "coded uses that fire",
        "everyday_uses_fire": "everyday uses that fire",
        "coded_uses_fire_with_a_wrong_meaning": "coded uses that still fire with a meaning of another category",
        "written_macro_f1_without_a_meaning": "macro-F1 of `classify` with no meaning",
        "real_rows": "real posts, with an ambiguous term swapped for such a word",
        "real_macro_f1_with_a_meaning": "macro-F1 there, with the meaning",
        "real_macro_f1_without_a_meaning": "macro-F1 there, with no meaning",
    }
    return _by_language(measured["default"]["new-terms"], titles)


def disguises(measured: Measured) -> str:
    cells = [_cell(measured["default"]["cloaking"][key]) for key in ("flagged_plain", "homophone", "emoji")]
    return table(["posts that are flagged when plain", "still flagged with homophones", "with emoji"], [cells])


def cases(measured: Measured) -> str:
    titles = {
        "coded_posts": "coded posts",
        "coded_flagged": "of those, flagged",
        "intent_right_when_flagged": "intent right, where flagged",
        "innocent_posts": "innocent look-alikes",
        "innocent_flagged": "of those, flagged",
        "reclaimed_flags_called_attack": "flagged in-group uses of a reclaimed word that are called `attack`",
        "ironic_attacks_called_attack": "flagged ironic attacks that are called `attack`",
    }
    return _by_language(measured["default"]["cases"], titles)


def behaviour(measured: Measured) -> str:
    kinds = dict(measured["default"]["behaviour"])
    rows = [[f"all {count(kinds.pop('cases'))} cases", share(kinds.pop("all"))]]
    rows += ([kind.replace("-", " "), share(kinds[kind])] for kind in sorted(kinds, key=kinds.__getitem__))
    return table(["kind", "sorted right"], rows)
