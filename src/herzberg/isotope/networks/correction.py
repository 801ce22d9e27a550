"""A network as an isotope model: it learns eq. 3's residual, and eq. 2 adds that to IE."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from herzberg.isotope.levels import Floats, Indices, Levels
from herzberg.isotope.model import Prediction, Training
from herzberg.isotope.networks.architectures import FeedForward, Gated
from herzberg.isotope.networks.features import STANDARDISED, features, parent_shifts
from herzberg.isotope.networks.optimiser import RECIPES, Examples, infer, optimise
from herzberg.learn.metrics import Z95
from herzberg.runtime.errors import InputError

# With a fifth of all levels held out for testing, this gives the paper's 70/10/20.
VALIDATION_SHARE = 1 / 8
FEWEST_LEVELS = 16


@dataclass(frozen=True)
class Network:
    """A trained network. It corrects minor levels whose parent level is measured.

    Attributes:
        module: the PyTorch network, on the CPU.
        scaling: for each feature, the `centre` and `scale` that are taken out, and its `mean`.
        unit: cm⁻¹ for each unit of the network's output.
        parent: E_obs − E_calc of the parent, by `match`.
        cutoff: the highest training energy. As in the paper, levels above it are left alone.
        std: the width that puts 95% of the validation errors within 1.96 of it.
    """

    module: torch.nn.Module
    scaling: pd.DataFrame
    unit: float
    parent: "pd.Series[float]"
    cutoff: float
    std: float
    source: str = "ML"

    def predict(self, levels: Levels) -> Prediction:
        shift = self.parent.reindex(levels.match).to_numpy(copy=True)
        # Energies count from the level at zero, so it never moves.
        shift[~levels.minor | (levels.e_calc > self.cutoff) | (levels.e_calc == 0)] = np.nan
        rows = np.isfinite(shift)
        if rows.any():
            inside = levels.take(rows)
            shift[rows] += self.residual(self.features(inside), inside.isotopologue)
        return Prediction.of(levels, shift, np.where(rows, self.std, np.nan))

    def features(self, levels: Levels) -> pd.DataFrame:
        """The network's inputs for levels whose parent level is measured."""
        table = features(levels, self.parent.reindex(levels.match).to_numpy())
        return table.reindex(columns=self.scaling.index)

    def residual(self, table: pd.DataFrame, isotopologue: Indices) -> Floats:
        """The predicted E_obs − E_IE, in cm⁻¹."""
        output = infer(self.module, _encode(table, self.scaling), torch.tensor(isotopologue))
        return self.unit * output.numpy().astype(float)


def fit_network(levels: Levels, name: str, *, seed: int, training: Training) -> Network:
    """Train `mlp` or `transfer` on the minor levels that are measured in the parent too."""
    device = _device(training.device)
    table, group, residual = _examples(levels)
    if len(residual) < FEWEST_LEVELS:
        message = (
            f"{name} needs {FEWEST_LEVELS} levels that are measured in both the parent and a minor"
            f" isotopologue, and there are {len(residual)}; use the default model"
        )
        raise InputError(None, None, message)
    cutoff = float(table["E_calc"].max())
    molecules = [0] * len(levels.family.names)
    if training.donor is not None:
        more_table, more_group, more_residual = _examples(training.donor)
        table = pd.concat([table, more_table], ignore_index=True)
        group = np.concatenate([group, more_group + len(molecules)])
        residual = np.concatenate([residual, more_residual])
        molecules += [1] * len(training.donor.family.names)

    # Ranks within each isotopologue put all of them on both sides of the split.
    draw = pd.Series(np.random.default_rng(seed).random(len(group)))
    validates = (draw.groupby(group).rank() % round(1 / VALIDATION_SHARE) == 2).to_numpy()
    scaling = _scaling(table[~validates])
    unit = max(float(np.abs(residual[~validates]).mean()), 1e-9)
    x, y = _encode(table, scaling), torch.tensor(residual / unit, dtype=torch.float32)
    train, validation = (
        Examples(*(part[torch.tensor(rows)].to(device) for part in (x, torch.tensor(group), y)))
        for rows in (~validates, validates)
    )
    recipe = replace(RECIPES[name], epochs=training.epochs or RECIPES[name].epochs)
    with _seeded(seed):
        width = x.shape[1]
        mean = float(train.y.mean())
        module = FeedForward(width) if name == "mlp" else Gated(width, molecules, mean)
        optimise(module.to(device), train, validation, recipe)

    errors = infer(module, validation.x, validation.isotopologue) - validation.y
    own = errors[validation.isotopologue < len(levels.family.names)]
    std = unit * float(own.abs().quantile(0.95)) / Z95
    return Network(module.cpu(), scaling, unit, parent_shifts(levels), cutoff, std)


def _examples(levels: Levels) -> tuple[pd.DataFrame, Indices, Floats]:
    """Features, isotopologue and eq. 3's residual of the levels that have all four energies."""
    shift = parent_shifts(levels).reindex(levels.match).to_numpy()
    rows = levels.minor & levels.measured & np.isfinite(shift)
    known = levels.take(rows)
    residual = known.e_obs - known.e_calc - shift[rows]
    return features(known, shift[rows]), known.isotopologue, residual


def _scaling(table: pd.DataFrame) -> pd.DataFrame:
    standardised = table.columns.isin(STANDARDISED)
    return pd.DataFrame(
        {
            "mean": table.mean(),
            "centre": table.mean().where(standardised, 0.0),
            "scale": table.std().where(standardised & (table.std() > 0), 1.0),
        }
    )


def _encode(table: pd.DataFrame, scaling: pd.DataFrame) -> torch.Tensor:
    """Appendix B: a feature that does not apply to a level enters as zero."""
    scaled = ((table - scaling["centre"]) / scaling["scale"]).fillna(0.0)
    return torch.tensor(np.ascontiguousarray(scaled), dtype=torch.float32)


def _device(name: str) -> torch.device:
    try:
        return torch.empty(1, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:
        message = f"PyTorch cannot use the device {name!r} here; use --device cpu"
        raise InputError(None, None, message) from error


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed PyTorch, and give the caller's random state back afterwards."""
    # Weight decay drives unused weights to denormal numbers, which some processors crawl through.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_flush_denormal(False)
