"""Check, try out and extend the lexicon."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer
from pydantic import Field

from jointedi.cli.commands.discover import discover
from jointedi.cli.flag_output import FormatSettings
from jointedi.cli.output import complain, write_for_spreadsheets
from jointedi.cli.post_files import PostFile, PostSource, batched
from jointedi_core.errors import UsageError
from jointedi_core.intents import NO_TERM
from jointedi_core.policy import Policy
from jointedi_core.settings import EncodingSettings, LexiconSettings, MappingSettings, ModelSettings
from jointedi_core.wording import counted

# Emphasis, code, a link, a tag, a list's mark or a control character, which a copied term may bring with it.
_MARKUP = re.compile(r"^(\*+|_+|~~|`+|\|\|)\w.*\1$|^\[.+\]\(.*\)$|</?[a-z]+>|^[-•] \w|[\x00-\x1f]")


class TrySettings(FormatSettings):
    meaning: str | None = Field(None, description="For a term that is not in the lexicon: its plain meaning.")
    category: list[str] = Field([], max_length=1, description="The category of a term that is not in the lexicon.")


def check(
    settings: LexiconSettings,
    encoding: EncodingSettings,
    file: Annotated[Path | None, typer.Argument(help="Your lexicon; that of --lexicon unless given.")] = None,
) -> None:
    """Name the line of each mistake in a lexicon file."""
    from jointedi_core.lexicon.lexicon import Lexicon, LexiconError
    from jointedi_core.lexicon.loading import load_lexicon

    file = file or settings.lexicon
    changes = {"lexicon": file, "lexicon_version": None}
    try:
        if encoding.model_fields_set:
            settings = settings.model_copy(update={"lexicon_encoding": encoding.encoding})
        lexicon = load_lexicon(settings.model_copy(update=changes))
    except LexiconError as error:
        for mistake in error.mistakes:
            complain(f"{file}, {mistake}.")
        raise typer.Exit(1) from None
    before, after = ({(e.term, e.category): e for e in each.entries} for each in (Lexicon.packaged(), lexicon))
    changed = sum(after[key] != before[key] for key in before.keys() & after.keys())
    print(
        f"No mistakes: {len(after.keys() - before.keys())} added, {changed} changed, "
        f"{len(before.keys() - after.keys())} switched off. Version {lexicon.version} has {len(after):,} entries."
    )
    # A slip here is valid, but thresholds, priorities and topics that go by area would miss the entry.
    known = {entry.area for entry in before.values()}
    for category, area in sorted({(entry.category, entry.area) for entry in after.values() if entry.area not in known}):
        usual = Lexicon.packaged().usual_kind(category)
        note = f"; most packaged entries of {category} have {usual[1]}" if usual else f", as is the category {category}"
        print(f"The area {area} is your own{note}.")
    own = (entry for key, entry in after.items() if entry != before.get(key))
    for form in filter(_MARKUP.search, (form for entry in own for form in (entry.term, *entry.forms, *entry.allow))):
        print(f"{form!r} has markup in it, so it misses the bare words; remove the markup.")


def list_entries(settings: LexiconSettings) -> None:
    """Write the entries in force as CSV."""
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.lexicon.rows import write_entries

    lexicon = load_lexicon(settings)
    write_for_spreadsheets()
    write_entries(lexicon.entries, sys.stdout)


def history(settings: LexiconSettings) -> None:
    """List the versions that went live, for use with --lexicon-version."""
    from jointedi_core.lexicon.history import LexiconHistory

    versions = LexiconHistory(settings.state_dir).versions()
    for first_live, version in versions:
        print(f"{version}  {first_live:%Y-%m-%d %H:%M:%S} UTC")
    if not versions:
        complain(f"No agent has run with the state folder {settings.state_dir}.")


def try_term(
    term: Annotated[str, typer.Argument(help="In your lexicon, or new.")],
    file: PostFile,
    options: TrySettings,
    encoding: EncodingSettings,
    mapping: MappingSettings,
    settings: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
) -> None:
    """Show what one entry would flag in your posts."""
    from jointedi.cli.explanations import explanation_writer
    from jointedi_agents.judging.scorers import scorer_for_a_file
    from jointedi_core.detector import Detector
    from jointedi_core.explaining import explain
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.loading import chosen_adjustment

    row = {"term": term, "meaning": options.meaning or "", "category": "".join(options.category)}
    try:
        policy.check_names(whole := load_lexicon(settings))
        lexicon = whole.only(row)
    except ValueError as mistake:
        raise UsageError(f"{mistake}; see --meaning and --category.") from None
    detector = Detector(scorer_for_a_file(model), lexicon, policy)
    source = PostSource(file, mapping, encoding)
    write, adjustment = explanation_writer(options.chosen), chosen_adjustment(model)
    posts = matches = flags = 0
    read = (post for _, reading in source.readable() for post in reading.posts)
    for batch in batched(read, lambda post: post.characters, file):
        posts += len(batch)
        for explanation in explain(detector, batch, adjustment):
            if explanation.score is not None and explanation.term != NO_TERM:
                matches, flags = matches + 1, flags + explanation.flagged
                write(explanation)
    sys.stdout.flush()
    print(f"{counted(posts, 'post')}, {counted(matches, 'use')} of the term, {flags:,} flagged.", file=sys.stderr)
    source.finish()


COMMANDS: dict[str, Callable[..., None]] = {
    "check": check,
    "list": list_entries,
    "try": try_term,
    "discover": discover,
    "history": history,
}
