from pathlib import Path
from typing import Annotated, Literal, get_args

import typer
from pydantic import Field

from jointedi.cli.commands.train import DataSettings
from jointedi.cli.output import printable, write_json
from jointedi_core.errors import UsageError
from jointedi_core.policy import Policy
from jointedi_core.settings import EncodingSettings, LexiconSettings, ModelSettings, Settings
from jointedi_training.evaluation.section import SectionName


class EvalSettings(Settings):
    section: list[SectionName] = Field([], description=f"Only this part: {', '.join(get_args(SectionName))}.")
    split: Literal["test", "dev"] = Field("test", description="Of each set that has both. Choose models on dev.")
    precision: float | None = Field(None, gt=0, le=1, description="Find the thresholds that give this precision.")
    mistakes: int = Field(5, ge=0, description="How many of each part's worst mistakes to show.")
    report: Path | None = Field(None, description="Write an HTML report with plots to this file.")
    as_json: bool = Field(False, alias="json", description="Print the figures as JSON.")


def evaluate(
    options: EvalSettings,
    source: DataSettings,
    encoding: EncodingSettings,
    lexicon: LexiconSettings,
    policy: Policy,
    model: ModelSettings,
    file: Annotated[Path | None, typer.Argument(help="Your own labelled spans, in place of --data.")] = None,
) -> None:
    """Measure a model on real posts, written cases and BME, or on your own labels."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from jointedi_core.detector import Detector
    from jointedi_core.lexicon.loading import load_lexicon
    from jointedi_core.models.loading import load_chosen
    from jointedi_training.datasets.spans import read_labelled
    from jointedi_training.evaluation.own_labels import evaluate_own_labels
    from jointedi_training.evaluation.suite import evaluate_on_data, languages_of

    if options.report:
        from jointedi_training.evaluation.html_report import write_report
    scorer = load_chosen(model)
    detector = Detector(scorer, load_lexicon(lexicon), policy)
    policy.check_names(detector.lexicon)
    if file:
        sections = evaluate_own_labels(detector, read_labelled(file, encoding.encoding), options.precision)
    elif source.data:
        sections = evaluate_on_data(
            detector, languages_of(scorer.manifest), source.data, options.section, options.split, options.precision
        )
    else:
        raise UsageError("There is nothing to evaluate on; give a labelled file, or --data.")
    versions = {"model_version": scorer.version, "lexicon_version": detector.lexicon.version}
    if options.report:
        write_report(options.report, versions, sections, options.mistakes)
    if options.as_json:
        write_json({"schema": 1, **versions, **{part.name: part.as_json(options.mistakes) for part in sections}})
        return
    console = Console(highlight=False)
    for part in sections:
        for title, header, rows in part.tables_with_mistakes(options.mistakes):
            table = Table(*header, title=title, title_justify="left", title_style="bold", box=None)
            for row in rows:
                table.add_row(*(Text(printable(cell)) for cell in row))
            console.print(table, "")
