"""An adjustment in words, for the `models` commands."""

from jointedi.cli.output import printable
from jointedi_core.adjusting.adjuster import Refit, model_in_service
from jointedi_core.adjusting.adjustment import Adjustment
from jointedi_core.adjusting.versions import Adjustments
from jointedi_core.models.registry import Registry

ON_HOLD = "Verdicts change no score until `jointedi models adjust --resume`."
_RESULTS = {
    "adjusted": "It passed the gate.",
    "unchanged": "That is too near to what is in service to be worth a new version.",
    "refused": "The gate refused it, since it predicts other verdicts worse than the model alone does.",
    "on hold": ON_HOLD,
}


def print_refit(refit: Refit) -> None:
    print_adjustment(refit.fitted)
    print(f"{_RESULTS[refit.result]}\nIn service: {refit.in_service}")


def print_adjustments(registry: Registry) -> None:
    adjustments = Adjustments(registry)
    if steps := adjustments.steps():
        serving = adjustments.in_service(model_in_service(registry)).version
        current = next((step for step in reversed(steps) if step.version == serving), None)
        print("\nAdjusted to verdicts:")
        for step in steps:
            print(f"{step.version:<29}  {step.at:%Y-%m-%d %H:%M} UTC{'  in service' * (step is current)}")
    if adjustments.is_on_hold():
        print(ON_HOLD)


def print_adjustment(adjustment: Adjustment) -> None:
    lines = [f"{adjustment.version}: {adjustment.verdicts:,} verdicts give {len(adjustment.shifts):,} offsets."]
    if adjustment.shifts:
        lines.append(f"On verdicts that were held out, the log loss changes by {-adjustment.gain:+z.1%}.")
    if adjustment.doubted:
        lines.append(f"Left out, for contradicting the model on most terms: {', '.join(adjustment.doubted)}")
    lines += (
        f"  {shift.offset:+.1f}  {term}  ({shift.coded:,} coded, {shift.everyday:,} everyday)"
        for term, shift in sorted(adjustment.shifts.items(), key=lambda pair: -abs(pair[1].offset))
    )
    print("\n".join(map(printable, lines)))
