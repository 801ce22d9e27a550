"""The report of a cross-validation: what a referee would ask to see."""

import logging
from collections.abc import Callable, Mapping

import pandas as pd
from matplotlib.figure import Figure

from herzberg.learn.metrics import summarize
from herzberg.report import figures
from herzberg.report.cells import with_unit_column
from herzberg.report.page import Page
from herzberg.report.symbols import symbol
from herzberg.runtime.errors import InputError

log = logging.getLogger(__name__)

_FRACTIONS = (0.25, 0.5)
_WORST = 15
_PERCENT = dict.fromkeys(["coverage95", "narrow", "middle", "wide"], "%")


def evaluation_page(
    job: str,
    held_out: pd.DataFrame,
    cross_validate: Callable[..., pd.DataFrame],
    *,
    units: Mapping[str, str],
) -> Page:
    """Return a page that holds only `add_scores`."""
    page = Page(f"herzberg {job}: held-out errors")
    add_scores(page, held_out, cross_validate, units=units)
    return page


def add_scores(
    page: Page,
    held_out: pd.DataFrame,
    cross_validate: Callable[..., pd.DataFrame],
    *,
    units: Mapping[str, str],
) -> None:
    """Add the report of `held_out`, whose first model is the subject and the rest baselines.

    `cross_validate(train_fraction=...)` repeats the run on less data, for the learning curve.
    """
    if (held_out["split"] == "all").any():
        page.text("The model was scored as it is. It may have been trained on these structures.")
    else:
        page.text("Each prediction below was made by a model that was fitted without it.")
    scores = summarize(held_out)
    page.table(
        _in_percent(with_unit_column(scores, units)),
        "Scores. coverage95 is the share of reference values inside the 95% interval: "
        "over all of them, then in the narrowest, middle and widest third of the intervals.",
        units=_PERCENT,
    )
    curve = pd.concat([*_smaller_runs(cross_validate), scores.assign(fraction=1.0)])
    for (split, target), part in held_out.groupby(["split", "target"], sort=False, observed=True):
        page.heading(f"{symbol(target, capital=True)} (split: {split})")
        own_curve = curve[(curve["split"] == split) & (curve["target"] == target)]
        _add_target(page, part, own_curve, quantity=symbol(target), unit=units.get(target, ""))


def _smaller_runs(cross_validate: Callable[..., pd.DataFrame]) -> list[pd.DataFrame]:
    runs = []
    for fraction in _FRACTIONS:
        try:
            scores = summarize(cross_validate(train_fraction=fraction))
            # A saved model is not fitted again, and so has no learning curve.
            runs.append(scores[scores["split"] != "unseen"].assign(fraction=fraction))
        except InputError as error:
            log.warning("the learning curve has no point at %g of the data: %s", fraction, error)
    return runs


def error_figures(part: pd.DataFrame, *, quantity: str, unit: str) -> dict[str, tuple[Figure, str]]:
    """Return the figures of one target's held-out predictions, each with its caption, by name."""
    shown, drawn = _subject(part), quantity
    if len(uncorrected := part["mean"][part["model"] == "none"].to_numpy()):
        # Beside a level's own energy, no error would show.
        shown = shown.assign(truth=shown["truth"] - uncorrected, mean=shown["mean"] - uncorrected)
        drawn = "correction"
    return {
        "parity": (
            _drawn(figures.parity, shown, quantity=drawn, unit=unit),
            f"Predicted {drawn} against the reference.",
        ),
        "residuals": (
            _drawn(figures.residuals, part, quantity=quantity, unit=unit),
            f"Errors of {quantity} by group: the median, the quartiles and the central 95%.",
        ),
        "calibration": (
            _drawn(figures.calibration, part),
            f"Calibration of {quantity}. Above the line, the error bars are wider than need be.",
        ),
    }


def worst_cases(part: pd.DataFrame) -> pd.DataFrame:
    """Return the first model's largest errors in one target, by name."""
    cases = _subject(part).assign(error=lambda rows: rows["mean"] - rows["truth"])
    cases = cases.sort_values("error", key=abs, ascending=False).drop_duplicates(["name", "group"])
    names = {"truth": "reference", "mean": "predicted", "std": "predicted_std"}
    return cases[["name", "group", *names, "error"]].rename(columns=names).head(_WORST)


def error_units(unit: str) -> dict[str, str]:
    """Return the units of the columns of scores and of `worst_cases`."""
    return dict.fromkeys(["mae", "rmse", "reference", "predicted", "error"], unit) | _PERCENT


def _add_target(
    page: Page, part: pd.DataFrame, curve: pd.DataFrame, *, quantity: str, unit: str
) -> None:
    for figure, caption in error_figures(part, quantity=quantity, unit=unit).values():
        page.figure(figure, caption)
    labels = {"x": "fraction", "xlabel": "part of the training set", "unit": unit}
    page.figure(_drawn(figures.learning_curve, curve, **labels), f"Learning curve of {quantity}.")
    by_group = summarize(part, by=["group", "model"]).sort_values("group", kind="stable")
    scores = _in_percent(by_group)[["group", "model", "n", "mae", "rmse", "coverage95"]]
    page.table(scores, "Scores by group.", units=error_units(unit))
    page.table(worst_cases(part), "The worst cases.", units=error_units(unit))


def _drawn(draw: Callable[..., None], rows: pd.DataFrame, **labels: str) -> Figure:
    figure, (axes,) = figures.new_figure()
    draw(axes, rows, **labels)
    return figure


def _subject(part: pd.DataFrame) -> pd.DataFrame:
    return part[part["model"] == part["model"].iloc[0]]


def _in_percent(scores: pd.DataFrame) -> pd.DataFrame:
    short = scores.rename(columns=lambda name: name.removeprefix("coverage95_"))
    return short.assign(**{name: (100 * short[name]).round(1) for name in _PERCENT})
