import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import Field, ValidationError

from jointedi.cli.output import write_json
from jointedi.cli.post_files import PostSource
from jointedi_agents.kafka.settings import KafkaSettings, TopicSettings
from jointedi_agents.rejudging.settings import StretchSettings
from jointedi_agents.service.settings import RegistrySettings
from jointedi_core.categories import LITERAL
from jointedi_core.errors import JointEDIError, UsageError, first_mistake
from jointedi_core.policy import Policy, Share
from jointedi_core.settings import (
    EncodingSettings,
    LexiconSettings,
    MappingSettings,
    ModelSettings,
    Settings,
    StoreSettings,
)

if TYPE_CHECKING:
    from jointedi_core.pipeline import Pipeline


class ChallengerSettings(Settings):
    candidate_model: str | None = Field(None, description="The model to try: a version, folder or Hugging Face id.")
    candidate_lexicon: Path | None = Field(None, description="The CSV to try in place of --lexicon.")
    candidate_threshold: dict[str, Share] = Field({}, description="A --threshold to try, beside those in service.")
    candidate_priority: dict[str, Share] = Field({}, description="A --priority to try, beside those in service.")
    candidate_ignore_category: list[str] = Field(
        [], description="The categories to switch off, in place of those of --ignore-category; or `none`."
    )

    def policy(self, in_service: Policy) -> Policy:
        ignored = self.candidate_ignore_category or in_service.ignore_category
        try:
            return Policy(
                threshold=in_service.threshold | self.candidate_threshold,
                priority=in_service.priority | self.candidate_priority,
                ignore_category=[name for name in ignored if name.strip().lower() != LITERAL],
            )
        except ValidationError as error:
            raise UsageError(f"Bad challenger {first_mistake(error)}.") from None


class CompareSettings(Settings):
    examples: int = Field(10, ge=0, le=1000, description="How many flags to show of those gained, and of those lost.")
    report: Path | None = Field(None, description="Also write the comparison to this HTML file.")
    as_json: bool = Field(False, alias="json", description="Print the figures as JSON.")


def compare(
    challenger: ChallengerSettings,
    times: StretchSettings,
    options: CompareSettings,
    kafka: KafkaSettings,
    topics: TopicSettings,
    store: StoreSettings,
    encoding: EncodingSettings,
    mapping: MappingSettings,
    registry: RegistrySettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    file: Annotated[Path | None, typer.Argument(help="Posts, as `scan` reads them, in place of the topic.")] = None,
) -> None:
    """Show what another model, lexicon or policy would change. It publishes nothing."""
    from jointedi.cli.comparison_output import print_comparison, write_comparison_page
    from jointedi.cli.progress import shown_progress
    from jointedi_agents.kafka.post_reader import open_reader
    from jointedi_agents.rejudging.comparison import compare_sides
    from jointedi_agents.rejudging.judging import judge_into
    from jointedi_agents.rejudging.snapshot import feedback_snapshot, require_feedback
    from jointedi_agents.rejudging.stretch import Stretch
    from jointedi_agents.rejudging.worksheet import temporary_worksheet
    from jointedi_agents.service.logs import configure_logs

    _check_usage(file, times, challenger, options)
    broker = kafka if kafka.is_given or not file else None
    require_feedback(store, broker, topics.feedback_topic)
    configure_logs()
    source = PostSource(file, mapping, encoding) if file else None
    pipelines = _pipelines(challenger, lexicon, policy, model)
    with temporary_worksheet() as worksheet:
        if source:
            tally = judge_into(worksheet, pipelines, (reading for _, reading in source.readable()))
        else:
            stretch = Stretch(kafka, topics.posts_topic, times, open_reader(mapping, registry))
            with shown_progress() as progress:
                tally = judge_into(worksheet, pipelines, stretch.readings(worksheet, progress))
            stretch.check_named_fields()
        subject = str(file) if file else f"{topics.posts_topic}, {times}"
        if not tally.judged:
            raise JointEDIError(f"There is no post to judge in {subject}; give more posts.")
        with feedback_snapshot(store, broker, topics.feedback_topic) as snapshot:
            comparison = compare_sides(worksheet, tally, pipelines, snapshot, options.examples)
    if options.as_json:
        write_json(comparison)
    else:
        print_comparison(comparison, subject)
    sys.stdout.flush()
    if options.report:
        write_comparison_page(comparison, subject, options.report)
    if source:
        source.finish()


def _check_usage(
    file: Path | None, times: StretchSettings, challenger: ChallengerSettings, options: CompareSettings
) -> None:
    if bool(file) == bool(times.since) or (file and times.until):
        raise UsageError("Give either a file of posts, or a stretch of the posts topic, as --since 24h.")
    if challenger == ChallengerSettings():
        raise UsageError("Say what to try, as with --candidate-lexicon, --candidate-model or --candidate-threshold.")
    # Before the work, which may take long.
    if options.report and (options.report.is_dir() or not options.report.parent.is_dir()):
        raise UsageError(f"Cannot write the file {options.report}; check --report.")


def _pipelines(
    challenger: ChallengerSettings, lexicon: LexiconSettings, policy: Policy, model: ModelSettings
) -> "dict[str, Pipeline]":
    """Both models run here, each with a cache in this process: no worker or Redis is asked."""
    from jointedi_agents.judging.scorers import scorer_for_a_file
    from jointedi_agents.rejudging.comparison import CHALLENGER, IN_SERVICE
    from jointedi_core.detector import Detector
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.pipeline import Pipeline

    entries = tried_entries = load_lexicon(lexicon)
    if challenger.candidate_lexicon:
        replaced = {"lexicon": challenger.candidate_lexicon, "lexicon_version": None}
        tried_entries = load_lexicon(lexicon.model_copy(update=replaced))
    policy.check_names(entries)
    (tried_policy := challenger.policy(policy)).check_names(tried_entries)
    scorer = tried_scorer = scorer_for_a_file(model)
    if challenger.candidate_model:
        tried_scorer = scorer_for_a_file(model.model_copy(update={"model": challenger.candidate_model}))
    return {
        IN_SERVICE: Pipeline(Detector(scorer, entries, policy)),
        CHALLENGER: Pipeline(Detector(tried_scorer, tried_entries, tried_policy)),
    }
