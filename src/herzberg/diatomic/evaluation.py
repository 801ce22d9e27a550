"""Held-out errors: every model is fitted afresh, hyperparameters included, for each split."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from herzberg.diatomic.catalog import ModelLike, inputs_of, is_file, load_model
from herzberg.diatomic.measurements import Sources, listed, read
from herzberg.diatomic.model import GIVEN, Model, is_plain, pair_codes
from herzberg.diatomic.paper.regression import PaperModel
from herzberg.diatomic.similarity import classify
from herzberg.diatomic.splits import Positions, pair_folds, paper_splits, thinned
from herzberg.diatomic.training import unfitted
from herzberg.diatomic.trials import Trial, run_trials
from herzberg.formats.constants import CONSTANTS
from herzberg.learn.metrics import summarize
from herzberg.learn.splits import Mask, check_fraction
from herzberg.runtime.errors import InputError, choose
from herzberg.runtime.keywords import keywords
from herzberg.runtime.limits import check_limit

MAX_SPLITS = 100_000
PAPER_TARGETS = ("re", "omega_e", "d0")

_STATES = {
    "ground": is_plain,
    "ions": lambda rows: ((rows["charge"] != 0) & ~rows["excited"]).to_numpy(),
    "excited": lambda rows: rows["excited"].to_numpy(bool),
}
_LABELS = ("model", "split", "target", "repeat", "name", "group")

#: The fields of a `Trial` that has rows to fit.
_Planned: TypeAlias = tuple[Positions, Positions, tuple[str, ...], int]

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    model: Model
    rows: pd.DataFrame
    scored: Mask
    #: The scored rows that have what the model is to be told.
    usable: Mask
    targets: tuple[str, ...]
    splits: int | None
    seed: int


@keywords()
def cross_validate(
    tables: Sources,
    *,
    model: ModelLike | Iterable[ModelLike] = "default",
    split: str | None = None,
    splits: int | None = None,
    targets: Sequence[str] = (),
    given: Sequence[str] = (),
    states: str = "ground",
    refine: bool = False,
    extra: Sources = (),
    exclude: Iterable[str] = (),
    train_fraction: float = 1.0,
    seed: int = 0,
) -> pd.DataFrame:
    """Return one row for each held-out prediction of the values in `tables`, as published.

    Args:
        model: One model or several. With no `split`, a saved or fitted model is scored as it
            is, on the pairs that it has not seen, if there are any.
        split: "pairs" (the default) holds out folds of whole element pairs. "paper" draws the
            paper's stratified Monte Carlo splits, separately for each target.
        splits: 10 folds; or 1,000 draws for the paper's models and 20 for the default one.
        targets: By default, all that the model predicts and the tables measure. The paper's
            split scores only `re`, `omega_e` and `d0` unless asked.
        given: "re" or "omega_e": the held-out molecule's own value, passed to the model.
        states: Which rows are scored: "ground", "ions" or "excited". All of them train.
        refine: Score the predictions that a DFT scan has refined.
        extra: Tables that train and are not scored. Held-out pairs leave them too.
        exclude: Molecules whose pair of elements is neither fitted nor scored.
        train_fraction: The part of each split's training pairs to use.
    """
    excluded, targets, given = map(listed, (exclude, targets, given))
    rows = read(tables, exclude=excluded)
    scored = choose("kind of state", states, _STATES)(rows)
    if extra := listed(extra):
        rows = read([rows, *extra], exclude=excluded)
        scored = np.pad(scored, (0, len(rows) - len(scored)))
    for name in given:
        choose("known constant", name, dict.fromkeys(GIVEN))
    if states == "excited" and not given:
        cause = "an excited state is known only by its re or omega_e"
        raise InputError(None, None, f"{cause}; add --given re or --given omega_e")
    draw = choose("split", split or "pairs", {"pairs": _by_pairs, "paper": _by_paper})
    check_fraction(train_fraction)
    check_limit("splits", splits or 0, MAX_SPLITS, remedy="ask for fewer")

    results, models = [], listed(model)
    subjects = list(map(unfitted, models))
    for each, subject, name in zip(models, subjects, _names(models, subjects), strict=True):
        known = _known(subject, given)
        usable = scored & rows[known].notna().all(axis=1).to_numpy()
        wanted = _targets(subject, rows[usable], targets, known, split)
        unseen = _unseen(each, rows, usable) if split is None else None
        if unseen is not None:
            subject, trials = load_model(each), [Trial(None, unseen, wanted)]
        else:
            planned = draw(_Plan(subject, rows, scored, usable, wanted, splits, seed))
            trials = [
                Trial(thinned(rows, item[0], train_fraction, seed=seed + index), *item[1:])
                for index, item in enumerate(planned)
            ]
        label = (split or "pairs") if unseen is None else "unseen"
        part = run_trials(subject, rows, trials, given=known, refine=refine)
        results.append(part.assign(model=name, split=label))
    held_out = pd.concat(results, ignore_index=True)
    place = held_out.pop("row").to_numpy()
    held_out["name"], held_out["group"] = rows["molecule"].to_numpy()[place], classify(rows)[place]
    return held_out[[*_LABELS, "truth", "mean", "std", "lo", "hi"]]


@keywords(cross_validate)
def evaluate(tables: Sources, **options: Any) -> pd.DataFrame:
    """Return `model, split, target, n, mae, rmse, coverage95, ...`; see `cross_validate`."""
    return summarize(cross_validate(tables, **options))


def _names(models: list[ModelLike], subjects: list[Model]) -> list[str]:
    """Return each model's kind or, where that would pool the scores of two, its file or place."""
    kinds = [subject.name for subject in subjects]
    own = [
        os.fspath(each) if isinstance(each, str | os.PathLike) else f"{each.name} {place}"
        for place, each in enumerate(models, 1)
    ]
    return [kind if kinds.count(kind) == 1 else x for kind, x in zip(kinds, own, strict=True)]


def _by_pairs(plan: _Plan) -> Iterator[_Planned]:
    # The folds do not depend on what a model can use, so all models meet the same ones.
    for train, test in pair_folds(plan.rows, plan.scored, plan.splits or 10, seed=plan.seed):
        if plan.usable[test].any():
            yield train, test[plan.usable[test]], plan.targets, 0


def _by_paper(plan: _Plan) -> Iterator[_Planned]:
    recipe = plan.model.recipe if isinstance(plan.model, PaperModel) else None
    count, doubled = plan.splits or (1000 if recipe else 20), recipe is None or recipe.doubled
    for target in plan.targets:
        measured = plan.usable & plan.rows[target].notna().to_numpy()
        drawn = paper_splits(plan.rows, measured, target, count, seed=plan.seed, doubled=doubled)
        for repeat, (train, test) in enumerate(drawn):
            yield train, test, (target,), repeat


def _known(model: Model, given: Sequence[str]) -> list[str]:
    """Return the constants of a held-out molecule that the model is told."""
    for name in set(given) - set(inputs_of(model)):
        log.warning("%s makes no use of a known %s", model.name, name)
    return [name for name in inputs_of(model) if name in (*given, *model.requires)]


def _targets(
    model: Model, rows: pd.DataFrame, asked: Sequence[str], known: list[str], split: str | None
) -> tuple[str, ...]:
    for name in asked:
        choose("target", name, CONSTANTS)
    wanted = asked or (PAPER_TARGETS if split == "paper" else CONSTANTS)
    possible = [name for name in model.targets if name in wanted and name not in known]
    if targets := tuple(name for name in possible if rows[name].count()):
        return targets
    if not possible:
        cause = f"{model.name} predicts {', '.join(model.targets)}, which leaves nothing to score"
        raise InputError(None, None, f"{cause}; change --target or --given")
    cause = f"no row to be scored has {' and '.join([*known, ' or '.join(possible)])}"
    raise InputError(None, None, f"{cause}; check --states, --exclude and the table's columns")


def _unseen(model: ModelLike, rows: pd.DataFrame, usable: Mask) -> Positions | None:
    """Return the rows whose pair a fitted model has not seen, if there is such a model and row."""
    if not (is_file(model) or hasattr(model, "pairs")):
        return None
    fitted = load_model(model)
    unseen = np.flatnonzero(usable & ~np.isin(pair_codes(rows), fitted.pairs))
    model = model if is_file(model) else fitted.name
    if len(unseen):
        log.info("scoring %s as it is, on the %d rows of pairs it has not seen", model, len(unseen))
        return unseen
    log.info("%s has seen all these pairs, so its kind of model is cross-validated", model)
    return None
