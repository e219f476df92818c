"""The team's rules, which a removal or a restriction names."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from jointedi_core.errors import JointEDIError, first_mistake
from jointedi_core.feedback.post_decision import Ground
from jointedi_core.feedback.records import Name
from jointedi_core.inputs.files import open_text
from jointedi_core.inputs.tables import read_table
from jointedi_core.limits import RULE_CHARACTERS


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    rule: Name
    # The page proposes the rule for flags of these areas.
    areas: tuple[str, ...] = ()
    ground: Ground = "terms"
    reference: str | None = Field(None, max_length=RULE_CHARACTERS)
    explanation: str | None = Field(None, max_length=RULE_CHARACTERS)

    @field_validator("areas", mode="before")
    @classmethod
    def _listed(cls, areas: object) -> object:
        return areas.lower().replace(",", " ").split() if isinstance(areas, str) else areas


def read_rules(path: Path) -> list[Rule]:
    """Raises JointEDIError, with the line of the first mistake."""
    rules: dict[str, Rule] = {}
    with open_text(path) as file:
        for row in read_table(file, ["rule"], str(path)):
            try:
                if row.problem:
                    raise ValueError(row.problem)
                rule = Rule.model_validate({name: cell.strip() for name, cell in row.cells.items() if cell.strip()})
                if rules.setdefault(rule.rule, rule) is not rule:
                    raise ValueError("an earlier rule has that name")
            except ValueError as error:
                mistake = first_mistake(error) if isinstance(error, ValidationError) else error
                raise JointEDIError(f"{path}, line {row.line}: {mistake}.") from None
    return list(rules.values())
