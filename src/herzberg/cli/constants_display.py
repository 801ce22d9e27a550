"""Predicted constants on standard output."""

import sys

import pandas as pd

from herzberg.cli.console import printable
from herzberg.cli.display import show
from herzberg.cli.options import FormatName
from herzberg.diatomic import UNITS

#: With more molecules than this, people get one line each, with the main constants.
MOST_IN_FULL = 6

_MAIN = ("re", "omega_e", "d0")


def show_constants(result: pd.DataFrame, format: FormatName) -> None:
    """Print what `diatomic.predict` returned."""
    if format != "table":
        show(result, format)
        return
    if "isotopologue" in result:
        result = result.assign(molecule=result["isotopologue"].fillna(result["molecule"]))
    if len(result) > MOST_IN_FULL:
        measured = {f"measured_{name}": UNITS[name] for name in _MAIN}
        columns = [name + suffix for name in _MAIN for suffix in ("", "_std")]
        columns = ["molecule", *columns, "in_training", *measured, "doubtful"]
        show(result.filter(columns), format, units=UNITS | measured)
    else:
        for index, (_, row) in enumerate(result.iterrows()):
            seen = "in" if row["in_training"] else "not in"
            _line("\n" * (index > 0), f"{row['molecule']}: {seen} the training set")
            show(_by_constant(row), format)
            if pd.notna(row.get("measured_molecule")):
                source = row["reference"] if pd.notna(row["reference"]) else "no reference given"
                _line("", f"Measured for {row['measured_molecule']}: {source}")
            if pd.notna(row.get("doubtful")):
                _line("", f"The audit doubts the measured {row['doubtful'].replace(' ', ', ')}.")


def _by_constant(row: pd.Series) -> pd.DataFrame:
    names = [name for name in UNITS if pd.notna(row.get(name))]
    return pd.DataFrame(
        {
            "constant": names,
            "predicted": [row[name] for name in names],
            "predicted_std": [row[f"{name}_std"] for name in names],
            "unit": [UNITS[name] for name in names],
            "95% interval": [_interval(row, name) for name in names],
            "measured": [_in_full(row.get(f"measured_{name}")) for name in names],
        }
    )


def _interval(row: pd.Series, name: str) -> str:
    return f"{row[f'{name}_lo']:.4g} to {row[f'{name}_hi']:.4g}" if row[f"{name}_std"] else "given"


def _in_full(value: float | None) -> str | None:
    return None if pd.isna(value) else f"{value:.8g}"


def _line(before: str, text: str) -> None:
    sys.stdout.write(f"{before}{printable(text)}\n")
