"""Fitting a model to tables of measurements, and saving it."""

import copy
import logging
import os
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from herzberg.chem.pairs import IDENTITY
from herzberg.diatomic import rules
from herzberg.diatomic.catalog import ModelLike, is_file, load_model, new_model
from herzberg.diatomic.measurements import Sources, listed, read
from herzberg.diatomic.model import Model
from herzberg.formats import model_file
from herzberg.formats.constants import CONSTANTS
from herzberg.runtime.errors import PathLike
from herzberg.runtime.outputs import atomic_file, check_output

log = logging.getLogger(__name__)


def train(
    tables: Sources,
    output: PathLike | None = None,
    *,
    model: ModelLike = "default",
    exclude: Iterable[str] = (),
    force: bool = False,
) -> Model:
    """Fit a model to one or more tables, save it if `output` is given, and return it.

    Args:
        model: A name, an unfitted model, or a saved model whose kind is fitted afresh.
        exclude: Molecules whose pair of elements is left out of every table.
    """
    sources = listed(tables)
    files = [source for source in sources if not isinstance(source, pd.DataFrame)]
    files += [str(model)] * is_file(model)
    if output is not None:
        check_output(output, force=force, inputs=files)
    fitted = unfitted(model)
    rows = read(sources, exclude=exclude)
    fitted.fit(rows)
    counts = rows[list(CONSTANTS)].count()
    found = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    log.info("read %d rows, with %s", len(rows), found)
    if dropped := (rows["charge"].abs() > 1).sum():
        log.warning("left out %d rows of multiply charged ions", dropped)
    if broken := rules.check(rows).index.nunique():
        log.warning("%d rows break a physical rule; 'herzberg diatomic audit' lists them", broken)
    if output is not None:
        values = rows[[*IDENTITY[1:], "excited", *CONSTANTS]].to_numpy(float)
        saved = replace(fitted.to_file(), data_checksum=model_file.checksum(values))
        with atomic_file(output, force=force, inputs=files) as draft:
            model_file.dump(saved, draft)
    return fitted


def unfitted(model: ModelLike) -> Model:
    """Return a model to fit: a new one of that name, or of the kind in that file."""
    if is_file(model):
        return new_model(load_model(model).name)
    return new_model(str(model)) if isinstance(model, str | os.PathLike) else copy.deepcopy(model)
