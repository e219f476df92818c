"""The English forms of a term."""

import re

from jointedi_core.lexicon.entry import Inflect

GAP = " * "
_IRREGULAR_VERBS = {
    base: forms.split()
    for base, _, forms in (
        row.partition(":")
        for row in (  # noqa: SIM905
            "be:is are am was were been being,bite:bit bitten,blow:blew blown,break:broke broken,bring:brought,"
            "buy:bought,catch:caught,come:came,cut:,do:does did done,draw:drew drawn,drink:drank drunk,"
            "eat:ate eaten,fall:fell fallen,feed:fed,feel:felt,find:found,fly:flew flown,get:got gotten,"
            "give:gave given,go:goes went gone,hang:hung hanged,have:has had,hit:,hold:held,keep:kept,lay:laid,"
            "leave:left,let:,lie:lay lain lying,light:lit,lose:lost,make:made,meet:met,pay:paid,put:,"
            "ride:rode ridden,run:ran,see:saw seen,sell:sold,send:sent,set:,shoot:shot,sit:sat,sleep:slept,"
            "sling:slung,spend:spent,stand:stood,stick:stuck,swing:swung,take:took taken,tell:told,"
            "throw:threw thrown,wear:wore worn"
        ).split(",")
    )
}
_IRREGULAR_ENDINGS = {"man": "men", "person": "people", "child": "children", "wife": "wives", "foot": "feet"}
_PARTICLES = ("off", "down", "out", "up", "to", "go", "away")
_SHORT_SYLLABLE = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")
_WORD = re.compile("[a-z]{2,}")


def inflections(form: str, inflect: Inflect) -> set[str]:
    """`form` is folded. A verb changes in its first word, and a noun in its last."""
    found = {form}
    words = form.split(" ")
    if inflect in ("noun", "any") and _WORD.fullmatch(words[-1]):
        found |= {" ".join([*words[:-1], plural]) for plural in _plurals(words[-1])}
    if inflect in ("verb", "any") and _WORD.fullmatch(words[0]):
        phrases = [words[1:]]
        # Where no one has said how the term behaves, its object may stand inside it.
        if inflect == "any" and len(words) > 1 and words[1] in _PARTICLES and GAP not in form:
            phrases.append(["*", *words[1:]])
        found |= {" ".join([verb, *rest]) for verb in _conjugations(words[0]) for rest in phrases}
    return found


def _with_s(word: str) -> str:
    if _CONSONANT_Y.search(word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _plurals(word: str) -> set[str]:
    irregular = {word.removesuffix(one) + many for one, many in _IRREGULAR_ENDINGS.items() if word.endswith(one)}
    return {_with_s(word), *irregular}


def _conjugations(verb: str) -> set[str]:
    stem = verb + verb[-1] if _SHORT_SYLLABLE.fullmatch(verb) else verb
    gerund = (stem[:-1] if stem.endswith("e") and not stem.endswith(("ee", "oe")) else stem) + "ing"
    if verb in _IRREGULAR_VERBS:
        others = _IRREGULAR_VERBS[verb]
    else:
        others = [verb[:-1] + "ied" if _CONSONANT_Y.search(verb) else stem.removesuffix("e") + "ed"]
    # "trippin" for "tripping".
    clipped = [gerund[:-1]] if len(gerund) > 6 else []
    return {verb, _with_s(verb), gerund, *clipped, *others}
