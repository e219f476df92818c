from pathlib import Path
from typing import Annotated, Literal

import typer

from jointedi_bench.figures.measuring import measure
from jointedi_bench.figures.pages import write_pages
from jointedi_bench.figures.speed import SPEED, measure_speed
from jointedi_bench.figures.subjects import COMPARED, SUBJECTS, write_figures

_NAMES, _USUAL = (*SUBJECTS, SPEED), (*COMPARED, SPEED)


def main(
    names: Annotated[list[str] | None, typer.Argument(help=f"By default {', '.join(_USUAL)}.")] = None,
    data: Annotated[Path | None, typer.Option(envvar="JOINTEDI_DATA", exists=True, file_okay=False)] = None,
    split: Literal["test", "dev"] = "test",
    render_only: Annotated[bool, typer.Option("--render-only", help="Measure nothing.")] = False,
) -> None:
    """Measure into docs/figures, and write what is there into the docs."""
    if unknown := set(names or ()).difference(_NAMES):
        raise typer.BadParameter(f"{', '.join(sorted(unknown))} is not one of {', '.join(_NAMES)}.")
    if not render_only:
        if data is None:
            raise typer.BadParameter("Set JOINTEDI_DATA to the data folder, or give --render-only.")
        for name in names or _USUAL:
            print(f"Measuring {name}", flush=True)
            write_figures(name, measure_speed(data) if name == SPEED else measure(name, data, split))
    write_pages()


if __name__ == "__main__":
    typer.run(main)
