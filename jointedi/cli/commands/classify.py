import sys
from pathlib import Path
from typing import Annotated

import typer

from jointedi.cli.output import complain, write_json
from jointedi.cli.post_files import SOME_RECORDS_FAILED, batched
from jointedi_core.context import Question
from jointedi_core.errors import UnreadableRecord
from jointedi_core.inputs.files import STDIN
from jointedi_core.inputs.spans import read_span
from jointedi_core.inputs.values import FileRecord, read_values
from jointedi_core.settings import EncodingSettings, ModelSettings


def classify(
    encoding: EncodingSettings,
    model: ModelSettings,
    file: Annotated[Path, typer.Argument(help="Records of text, start, end and any meaning; - is stdin.")] = STDIN,
) -> None:
    """Judge any marked span, in the lexicon or not."""
    from jointedi_core.models.loading import load_chosen
    from jointedi_core.neighbours import judge

    scorer = load_chosen(model)
    failed = False
    for records in batched(read_values(file, encoding.encoding), lambda record: len(str(record.value)), file):
        questions = list(map(_question, records))
        judgements = iter(judge(scorer, [question for question in questions if isinstance(question, Question)]))
        for record, question in zip(records, questions, strict=True):
            if isinstance(question, Question):
                judgement = next(judgements)
                answer = {"euphemistic": judgement.euphemistic, "category": judgement.label, "score": judgement.score}
                write_json(answer | {"intent": judgement.intent if judgement.euphemistic else None})
            else:
                failed = True
                complain(f"{file}, {record.place}: {question}.")
                # So that answers stay in step with questions.
                write_json({"error": question})
        sys.stdout.flush()
    if failed:
        raise typer.Exit(SOME_RECORDS_FAILED)


def _question(record: FileRecord) -> Question | str:
    try:
        span = read_span(record)
    except UnreadableRecord as problem:
        return str(problem)
    return Question(span.text, span.start, span.end, (span.meaning,) if span.meaning else ())
