"""Predicted constants, with their error bars and beside what has been measured."""

import logging

import pandas as pd

from herzberg.chem.pairs import identify
from herzberg.chem.species import Atom, Species
from herzberg.diatomic import literature
from herzberg.diatomic.catalog import ModelLike, inputs_of, load_model
from herzberg.diatomic.measurements import Source
from herzberg.diatomic.model import GIVEN, Model
from herzberg.diatomic.plausibility import check_known
from herzberg.diatomic.queries import Known, Molecules, make_queries

#: Bounds the memory of the kernel between the queries and the training rows.
BATCH = 2_000

log = logging.getLogger(__name__)


def predict(
    molecules: Molecules = (),
    *,
    input: Source | None = None,
    re: Known = None,
    omega_e: Known = None,
    excited: bool = False,
    refine: bool = False,
    model: ModelLike = "default",
) -> pd.DataFrame:
    """Predict the constants of one molecule or many, in the order given.

    Args:
        molecules: Formulas such as "CaF", "2H-35Cl" or "OH+".
        input: A table with a `molecule` column. Its `re` and `omega_e` count as known.
        re: A known Re in Å, or `(value, std)`. It sharpens the other constants.
        omega_e: A known ωe in cm⁻¹, likewise.
        excited: The known value belongs to an excited state.
        refine: Run a DFT scan of each molecule, and correct the prediction with it.
        model: A shipped model's name, a saved file, or a fitted model.

    Returns:
        `molecule`; `x` and `x_std` for each constant; `x_lo` and `x_hi`, its 95% interval;
        `in_training`; and after `fetch`, the columns of `literature.measured`.
    """
    fitted = load_model(model)
    queries = make_queries(molecules, table=input, re=re, omega_e=omega_e, excited=excited)
    for name in set(GIVEN) - set(inputs_of(fitted)):
        if queries[name].count():
            log.warning("%s makes no use of a known %s", fitted.name, name)
    # Each question is asked once, so that AB and BA agree to the last bit.
    question = queries.groupby(list(queries.columns.drop("molecule")), dropna=False).ngroup()
    distinct = queries.set_index(question)[~question.duplicated().to_numpy()]
    parts = [distinct.iloc[start : start + BATCH] for start in range(0, len(distinct), BATCH)]
    for part in parts:
        check_known(fitted, part)
    values = pd.concat(fitted.predict(part, refine=refine) for part in parts)
    values = values.loc[question].set_index(queries.index)
    intervals = [name for name in values if name.endswith(("_lo", "_hi"))]
    values = values[[*values.columns.drop(intervals), *intervals]]
    values = values.assign(in_training=_in_training(fitted, queries))
    result = pd.concat([queries["molecule"], values, literature.measured(queries)], axis=1)
    if input is not None and any(exact := _stated_beside_name(queries)):
        result["isotopologue"] = exact
    return result


def _stated_beside_name(queries: pd.DataFrame) -> list[str | None]:
    """Return the whole name of each row whose table gave isotopes or a charge in other columns."""
    keys = ["z1", "a1", "z2", "a2", "charge"]
    named = identify(queries["molecule"].tolist())[keys].to_numpy().tolist()
    return [
        None if row == plain else Species((Atom(*row[:2]), Atom(*row[2:4])), row[4]).slug
        for row, plain in zip(queries[keys].to_numpy().tolist(), named, strict=True)
    ]


def _in_training(model: Model, queries: pd.DataFrame) -> list[bool]:
    seen = set(map(tuple, model.species.tolist()))
    return [
        key in seen for key in zip(queries["z1"], queries["z2"], queries["charge"], strict=True)
    ]
