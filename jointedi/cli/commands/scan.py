import sys
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import Field

from jointedi.cli.flag_choice import ChoiceSettings
from jointedi.cli.flag_output import FormatSettings, flag_writer
from jointedi.cli.post_files import PostFile, PostSource, batched
from jointedi_core.errors import UsageError
from jointedi_core.flag import Flag
from jointedi_core.inputs.files import STDIN
from jointedi_core.policy import Policy
from jointedi_core.retraction import Retraction
from jointedi_core.settings import EncodingSettings, LexiconSettings, MappingSettings, ModelSettings


class ScanSettings(FormatSettings):
    explain: bool = Field(False, description="Say why each term was or was not flagged.")


def scan(
    options: ScanSettings,
    choice: ChoiceSettings,
    encoding: EncodingSettings,
    mapping: MappingSettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    file: PostFile = STDIN,
) -> None:
    """Flag the posts of a file, with no broker."""
    from jointedi_agents.judging.scorers import scorer_for_a_file
    from jointedi_core.detector import Detector
    from jointedi_core.explaining import explain
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.loading import chosen_adjustment
    from jointedi_core.outcome import Tally
    from jointedi_core.pipeline import Pipeline

    if options.explain and choice != ChoiceSettings():
        raise UsageError("--explain speaks of every term; drop the filters and --sort.")
    entries = load_lexicon(lexicon)
    policy.check_names(entries)
    detector = Detector(scorer_for_a_file(model), entries, policy)
    pipeline, source, tally = Pipeline(detector), PostSource(file, mapping, encoding), Tally()
    adjustment = chosen_adjustment(model) if options.explain else None
    write = _writer(options, retractions=choice.retractions)

    def flags() -> Iterator[Flag | Retraction]:
        # A bar would be drawn over the flags.
        records = source.records(progress=not sys.stdout.isatty())
        for batch in batched(records, lambda record: record[1].characters, file):
            outcomes = pipeline.process(reading for _, reading in batch)
            for (record, _), outcome in zip(batch, outcomes, strict=True):
                tally.add(outcome)
                if outcome.problem:
                    source.report(record, outcome.problem)
                elif options.explain:
                    for explanation in explain(detector, outcome.reading.posts, adjustment):
                        write(explanation)
                else:
                    yield from outcome.retractions
                    yield from outcome.flags
            sys.stdout.flush()

    for flag in choice.chosen(flags()):
        write(flag)
    sys.stdout.flush()
    if sys.stderr.isatty() or tally.cut_short:
        print(tally, file=sys.stderr)
    source.finish()


def _writer(options: ScanSettings, *, retractions: bool) -> Callable[[Any], None]:
    if not options.explain:
        return flag_writer(options.chosen, retractions=retractions)
    # It imports rich, which is slow.
    from jointedi.cli.explanations import explanation_writer

    return explanation_writer(options.chosen)
