"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from typer import CallbackParam, Context, Option

from herzberg.runtime.parallel import workers

FormatName: TypeAlias = Literal["table", "csv", "json"]


def _use_workers(context: Context, option: CallbackParam, value: Any) -> Any:
    """`--jobs` and `--scheduler` hold for the whole command, which need only list them."""
    context.find_root().with_resource(workers(**{str(option.name): value}))
    return value


Output = Annotated[Path, Option("--output", "-o", metavar="PATH", help="Where to write.")]
Force = Annotated[bool, Option("--force", help="Allow overwriting an existing output.")]
Format = Annotated[FormatName, Option("--format", help="How to print the result.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", min=1, help="Cores to use.", show_default="all", callback=_use_workers),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.", callback=_use_workers)
]
Report = Annotated[
    Path | None, Option("--report", metavar="FILE.html", help="Also write a report with figures.")
]
TrainFraction = Annotated[
    float,
    Option("--train-fraction", metavar="X", help="Fit to only this share of each training set."),
]
Seed = Annotated[int, Option("--seed", min=0, help="Seed of the random splits.")]
