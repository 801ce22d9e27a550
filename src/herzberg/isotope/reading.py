"""Input files as matched levels."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.isotope import alignment, label_choice, names
from herzberg.isotope.input_files import Paths, sort_files
from herzberg.isotope.inputs import Inputs, read_inputs
from herzberg.isotope.keys import rank_keys
from herzberg.isotope.levels import ARRAYS, Family, Floats, Levels
from herzberg.isotope.matching import Parent, copied
from herzberg.isotope.rows import Kind, Rows, Shelf
from herzberg.isotope.spelling import values
from herzberg.runtime.errors import InputError

log = logging.getLogger(__name__)

LabelNames: TypeAlias = str | Sequence[str] | None

PIECE_ROWS = 100_000
#: Spin statistics can deny half of an isotopologue's levels a counterpart, but not more.
LEAST_MATCHED = 0.3


def read_levels(
    inputs: Paths,
    *,
    parent: str | None = None,
    match: LabelNames = None,
    band: LabelNames = None,
    measured_only: bool = False,
) -> Levels:
    """Read the labelled levels of one molecule, matched across its isotopologues.

    Args:
        inputs: Level tables (files or DataFrames), or `.states` files or folders of them; and
            MARVEL or HITRAN files.
        parent: The isotopologue that the others are extrapolated from. By default, the most
            abundant if it is measured, and else the one with most measured levels.
        match: The labels that, with J, name one level. By default they are chosen from the data.
        band: The labels that name a vibronic state; likewise.
        measured_only: Keep only the levels that a model can learn from, which saves memory.
    """
    dataset = Dataset(read_inputs(sort_files(inputs), parent=parent), parent, match, band)
    if measured_only:
        return dataset.training
    indices = range(len(dataset.order))
    return _joined([part for i in indices for _, part in dataset.pieces(i, dataset.rows(i))])


class Dataset:
    """The matched rows of all isotopologues, of which memory holds one list at a time.

    Attributes:
        order: the index in the inputs of each isotopologue of `family`.
        training: the measured levels, and the predicted shifts of the lists' authors.
    """

    def __init__(
        self, inputs: Inputs, parent: str | None, match: LabelNames, band: LabelNames
    ) -> None:
        self.order = _parent_first(inputs, parent)
        self._shelves = [inputs.shelves[index] for index in self.order]
        species = [inputs.species[index] for index in self.order]
        slugs, masses = tuple(one.slug for one in species), names.masses(species)
        samples = self._aligned_samples(slugs, masses)
        self._scheme = scheme = label_choice.choose_scheme(
            samples, masses, match=_words(match), band=_words(band)
        )
        self._vocabulary = {
            name: sorted({token for s in samples for token in s.labels[name].cat.categories})
            for name in samples[0].labels
            if all(name in s.labels for s in samples)
        }
        elements = tuple(atom.symbol for atom in names.sites(species[0]))
        self.family = Family(slugs, elements, masses, scheme.match, scheme.band)
        chosen = ", ".join(("J", *scheme.match)), ", ".join(scheme.band) or "none"
        log.info("parent %s; levels are matched on %s; bands are %s", slugs[0], *chosen)
        parts = [self._match(0)]
        parts += [self._match(index, parts[0]) for index in range(1, len(species))]
        self.training = _joined(parts)
        sets = [inputs.lists[i].stem.partition("__")[2] for i in self.order] if inputs.lists else []
        for slug, own, part in zip(slugs, sets, parts, strict=False):
            if not (len(part) or own.startswith(sets[0]) or sets[0].startswith(own)):
                message = "%s: unless %s has the potential of %s, the parent's shifts will not hold"
                log.warning(message, slug, own, sets[0])
        if not len(self.training) and any(shelf.get().known.any() for shelf in self._shelves):
            cause = f"no measured level is told from the others by {chosen[0]}"
            remedy = "give every isotopologue the same quantum labels, such as v"
            raise InputError(None, None, f"{cause}; {remedy}")

    def rows(self, index: int) -> Rows:
        """Return all the rows of one isotopologue."""
        return self._shelves[index].get()

    def pieces(self, index: int, rows: Rows) -> Iterator[tuple[NDArray[np.intp], Levels]]:
        """Yield the rows that are clearly labelled, a piece at a time: their indices and levels."""
        for start in range(0, max(len(rows), 1), PIECE_ROWS):
            at = start + np.flatnonzero(rows.rank[start : start + PIECE_ROWS] >= 0)
            yield at, self._levels(index, rows.take(at))

    def _aligned_samples(self, slugs: Sequence[str], masses: Floats) -> list[Rows]:
        """Give every isotopologue the parent's labels, and return its lowest levels."""
        parent = self.rows(0)
        js = label_choice.sample_js(parent.j[parent.known] if parent.known.any() else parent.j)
        top = parent.e_calc[parent.known].max() if parent.known.any() else np.inf
        ceiling = top + 0.1 * abs(top) + 100
        # Labels are chosen where the parent is measured, but aligned on more than that.
        wider = np.union1d(js, label_choice.sample_js(parent.j))
        del parent
        samples = [label_choice.sample(shelf.get(), wider, np.inf) for shelf in self._shelves]
        self._align = [lambda rows: rows]
        for slug, sample, own in zip(slugs[1:], samples[1:], masses[1:], strict=True):
            found = alignment.counterparts(samples[0], sample, masses[0] / own)
            if changes := [
                f"{old} as {new}" for old, new in found.items() if old != new.rstrip("'")
            ]:
                log.info("%s: by their energies, read the labels %s", slug, ", ".join(changes))
            self._align.append(partial(alignment.aligned, names=found, parent=samples[0]))
        pairs = zip(self._align, samples, strict=True)
        return [label_choice.sample(align(sample), js, ceiling) for align, sample in pairs]

    def _match(self, index: int, parent: Levels | None = None) -> Levels:
        """Settle the ranks and kinds of one isotopologue's rows, and return its known levels."""
        rows, name = self._align[index](self.rows(index)), self.family.names[index]
        if parent is None:
            self._parent = Parent(rows, self._scheme)
            rows = replace(rows, rank=self._parent.rank)
        else:
            ratios = self.family.masses[0] / self.family.masses[index]
            rows = replace(rows, rank=self._parent.ranks(rows, ratios))
            self._check_match_rate(name, rows, parent)
            rows = self._without_copies(name, rows)
        if unclear := np.count_nonzero(self._scheme.labelled(rows) & (rows.rank < 0)):
            cause = "whose labels repeat within one J, or do not fit their energy"
            log.warning("%s: left alone %d levels %s", name, unclear, cause)
        self._shelves[index] = Shelf(rows)
        return self._levels(index, rows.take(rows.known & (rows.rank >= 0)))

    def _check_match_rate(self, name: str, rows: Rows, parent: Levels) -> None:
        """Refuse labels under which neither side's measured levels find a counterpart."""
        keys = self._keys(rows)[rows.rank >= 0]
        inside = (parent.j <= np.fmax.reduce(rows.j)) & (
            parent.e_calc <= np.fmax.reduce(rows.e_calc)
        )
        found = np.count_nonzero(pd.Series(keys, copy=False).isin(parent.match[inside]))
        mine = rows.take(rows.known)
        reverse = np.isfinite(self._parent.e_calc(self._keys(mine))) & (mine.rank >= 0)
        rate = max(found / inside.sum() if inside.any() else 1, reverse.mean() if len(mine) else 0)
        if rate < LEAST_MATCHED:
            cause = (
                f"only {rate:.0%} of the measured levels of {self.family.names[0]} are in {name}"
            )
            labels = ", ".join(("J", *self._scheme.match))
            remedy = f"give --match the labels they share, out of {', '.join(self._vocabulary)}"
            remedy = remedy if self._vocabulary else "add the other quantum labels, such as v"
            raise InputError(None, None, f"{cause} when matched on {labels}; {remedy}")

    def _without_copies(self, name: str, rows: Rows) -> Rows:
        at = np.flatnonzero(rows.measured & (rows.rank >= 0))
        mine = rows.take(at)
        at = at[copied(mine.energy - mine.e_calc, self._parent.shift(self._keys(mine)))]
        if not len(at):
            return rows
        cause = "are marked as measured but only repeat the parent's shift (IE)"
        log.warning("%s: %d levels %s; they are kept, and not learned from", name, len(at), cause)
        kind = rows.kind.copy()
        kind[at] = Kind.KEPT
        return replace(rows, kind=kind)

    def _keys(self, rows: Rows) -> NDArray[np.int64]:
        return self._scheme.level_keys(rows) + rank_keys(rows.rank)

    def _levels(self, index: int, rows: Rows) -> Levels:
        keys, labels = self._keys(rows), {}
        for name, tokens in self._vocabulary.items():
            is_number = self._scheme.is_numeric(name, tokens)
            label = rows.labels[name]
            labels[name] = values(label) if is_number else label.cat.set_categories(tokens)
        return Levels(
            family=self.family,
            isotopologue=np.full(len(rows), index),
            j=rows.j.astype(float),
            match=keys,
            series=self._scheme.series_keys(rows),
            band=self._scheme.band_keys(rows),
            labels=pd.DataFrame(labels, range(len(rows))),
            e_calc=rows.e_calc,
            e_parent=self._parent.e_calc(keys) if index else rows.e_calc,
            e_obs=np.where(rows.measured, rows.energy, np.nan),
            e_shifted=np.where(rows.kind == Kind.SHIFTED, rows.energy, np.nan),
            unc=np.where(rows.known, rows.unc, np.nan),
            g_tot=rows.g_tot.astype(float),
        )


def _parent_first(inputs: Inputs, name: str | None) -> list[int]:
    species = inputs.species
    if name is not None:
        parent = names.find(name, species)
    else:
        counts = [np.count_nonzero(shelf.get().known) for shelf in inputs.shelves]
        usual = [names.is_usual(one) for one in species]
        merits = [(u and count > 0, count, u) for u, count in zip(usual, counts, strict=True)]
        parent = merits.index(max(merits))
    return sorted(range(len(species)), key=lambda i: (i != parent, names.sites(species[i])))


def _words(labels: LabelNames) -> list[str]:
    texts = [labels] if isinstance(labels, str) else labels or []
    return [word for text in texts for word in re.findall(r"[^,\s]+", text)]


def _joined(parts: list[Levels]) -> Levels:
    arrays: dict[str, Any] = {n: np.concatenate([getattr(p, n) for p in parts]) for n in ARRAYS}
    labels = pd.concat([part.labels for part in parts], ignore_index=True)
    return replace(parts[0], labels=labels, **arrays)
