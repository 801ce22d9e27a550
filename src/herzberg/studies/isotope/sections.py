"""The reproduction's page, in the order of the paper."""

import pandas as pd

from herzberg.isotope.levels import Levels
from herzberg.runtime.checkpoints import Record
from herzberg.studies.folder import Study
from herzberg.studies.isotope import plots, tables
from herzberg.studies.isotope.plan import CARBON_13
from herzberg.studies.isotope.runs import Run

#: Section 3.4: the highest energies that the paper corrects, in cm⁻¹.
CO2_CUTOFF, CO_CUTOFF = 12_500.0, 40_000.0
UNITS = dict.fromkeys(
    ("Ca", "IE", "ML", "Ma", "Ma-Ca", "Ma-ML", "E_max", "ablation", "permutation"), plots.UNIT
)


def add(
    study: Study, co2: Levels, co: Levels, runs: dict[str, Run], records: dict[str, Record]
) -> None:
    """Add every table and figure, from the finished runs."""

    def table(name: str, caption: str, content: pd.DataFrame) -> None:
        study.table(name, caption, content, units=UNITS)

    tested = {name: tables.residuals(run, records[name]) for name, run in runs.items()}
    dioxide, with_636 = tested.pop("without 636"), tested.pop("with 636")
    monoxide = pd.concat(tested.values(), ignore_index=True)

    study.page.heading("Data")
    study.page.text(
        "Ca is the calculated energy, Ma the measured one, IE eq. 1 and ML eq. 2. Where Ma comes"
        " from a smooth fit, as in HITRAN, gains are larger than on MARVEL levels."
    )
    table("table1", "Table 1. The CO2 levels that have all four energies", tables.coverage(co2))
    table("table2", "Table 2. The same for CO", tables.coverage(co))
    sets = {"CO2": dioxide, "CO2 with 636": with_636, "CO": monoxide}
    summary = pd.DataFrame([{"molecule": k, **tables.scores(part)} for k, part in sets.items()])
    table("table4", "Table 4. Mean absolute errors on the test levels", summary)

    study.page.heading("CO2")
    study.figure("fig3", "Fig. 3. The error of IE.", plots.bars(with_636, ["IE"], ["MAE"]))
    carbon_13 = with_636[with_636["isotopologue"] == CARBON_13]
    if len(carbon_13):
        study.figure("fig4", "Fig. 4. Residuals of 636.", plots.histogram(carbon_13))
    _figures(study, "CO2", dioxide, first=5)
    table("co2_isotopologues", "The CO2 network", tables.by_isotopologue(dioxide))
    table("table5", "Table 5. Feature importance.", tables.importance(records["without 636"]))
    study.errors("co2", tables.held_out(co2, dioxide, "mlp"), quantity="energy", unit=plots.UNIT)

    study.page.heading("CO")
    band, levels = tables.one_band(co, monoxide)
    table("table6", f"Table 6. Held-out predictions for the band that starts at {band}", levels)
    _figures(study, "CO", monoxide, first=8)
    table("co_isotopologues", "The transfer network, over seeds", tables.by_isotopologue(monoxide))
    held_out = tables.held_out(co, monoxide, "transfer")
    study.errors("co", held_out, quantity="energy", unit=plots.UNIT)

    study.page.heading("Inference")
    counts = tables.corrected_counts(co2, CO2_CUTOFF)
    counts = counts[counts["isotopologue"] != CARBON_13]
    table("table7", f"Table 7. CO2 levels corrected, up to {CO2_CUTOFF:,.0f} cm⁻¹", counts)
    counts = tables.corrected_counts(co, CO_CUTOFF)
    table("table8", f"Table 8. CO levels corrected, up to {CO_CUTOFF:,.0f} cm⁻¹", counts)


def _figures(study: Study, molecule: str, tested: pd.DataFrame, *, first: int) -> None:
    figures = {
        "Errors before and after": plots.bars(tested, ["IE", "ML"], ["MAE", "RMSE"]),
        "Residuals": plots.histogram(tested),
        "Residuals against energy": plots.against_energy(tested),
    }
    for number, (caption, figure) in enumerate(figures.items(), start=first):
        study.figure(f"fig{number}", f"Fig. {number}. {caption}, {molecule}.", figure)
