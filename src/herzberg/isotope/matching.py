"""Each level's counterpart in the parent, where labels repeat and where they do not."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herzberg.isotope.keys import Scheme, rank_keys, repeated
from herzberg.isotope.label_choice import plausible
from herzberg.isotope.levels import Floats, Keys, Mask
from herzberg.isotope.rows import Rows, last_digit

Ranks = NDArray[np.int8]

#: More levels than this with one set of labels are as good as unassigned.
MOST_REPEATS = 8
# Resonances move a level by up to this fraction of its energy on substitution.
_SLACK = 0.015


class Parent:
    """The parent's levels, for look-up by key."""

    def __init__(self, rows: Rows, scheme: Scheme) -> None:
        self._scheme = scheme
        keys, labelled = scheme.level_keys(rows), scheme.labelled(rows)
        self._repeats = _in_order(rows, keys, labelled & repeated(keys, labelled))
        #: As `Rows.rank`. Of levels that share their labels, only the measured can be trusted.
        self.rank = np.where(labelled, 0, -1).astype(np.int8)
        few = self._repeats[self._repeats["size"] <= MOST_REPEATS]
        self.rank[self._repeats.index] = -1
        self.rank[few.index] = few["rank"]
        keys += rank_keys(self.rank)
        known = rows.known & (self.rank >= 0)
        self._shifts = pd.Series((rows.energy - rows.e_calc)[known], keys[known])
        order = np.argsort(keys)
        order = order[self.rank[order] >= 0]
        self._keys, self._e_calc = keys[order], rows.e_calc[order]
        self.rank[few.index[~few["known"]]] = -1

    def e_calc(self, keys: Keys) -> Floats:
        """Return the calculated energy of each level, or NaN if the parent lacks it."""
        result = np.full(len(keys), np.nan)
        if len(self._keys):
            order = np.argsort(keys)  # a search for sorted keys stays in the cache
            at = np.minimum(self._keys.searchsorted(keys[order]), len(self._keys) - 1)
            result[order] = np.where(self._keys[at] == keys[order], self._e_calc[at], np.nan)
        return result

    def shift(self, keys: Keys) -> Floats:
        """Return the parent's measured minus calculated energy, or NaN."""
        return self._shifts.reindex(keys).to_numpy()

    def ranks(self, rows: Rows, ratios: Floats) -> Ranks:
        """Return `Rows.rank` for another isotopologue; `ratios` is as for `plausible`.

        Levels that share their labels are paired in order of energy, but only if both lists have
        equally many, and their isotope shifts agree to a third of their smallest spacing.
        """
        keys, labelled = self._scheme.level_keys(rows), self._scheme.labelled(rows)
        theirs = pd.Series(keys, copy=False).isin(self._repeats["key"].unique()).to_numpy()
        mine = _in_order(rows, keys, labelled & (theirs | repeated(keys, labelled)))
        rank = np.where(labelled, 0, -1).astype(np.int8)
        rank[mine.index] = -1
        pairs = mine[mine["size"] <= MOST_REPEATS].reset_index(names="row")
        pairs = pairs.merge(self._repeats, on=["key", "rank", "size"], suffixes=("", "_parent"))
        e_calc, e_parent = pairs["e_calc"].to_numpy(), pairs["e_calc_parent"].to_numpy()
        groups = pairs.assign(
            shift=e_calc - e_parent,
            gap=np.fmin(pairs["gap"], pairs["gap_parent"]),
            plausible=plausible(e_calc, e_parent, ratios),
        ).groupby("key")
        spread = groups["shift"].transform("max") - groups["shift"].transform("min")
        clear = (3 * spread < groups["gap"].transform("min")) & groups["plausible"].transform("all")
        pairs = pairs[clear & (pairs["known"] | pairs["known_parent"])]
        rank[pairs["row"]] = pairs["rank"]

        # A measured level's labels were checked against a spectrum, and its namesakes' were not.
        sole = mine[mine["sole"] & (rank[mine.index] < 0)]
        few = self._repeats[self._repeats["sole"] & (self._repeats["size"] <= MOST_REPEATS)]
        default = np.where(theirs[sole.index], -1, 0)
        found = sole["key"].map(few.set_index("key")["rank"])
        rank[sole.index] = np.where(found.isna(), default, found)
        # A diatomic's v counts nodes, and can be trusted.
        if len(ratios) > 2 and (labelled & (rank < 0)).any():
            rank[self._mislabelled(rows, keys + rank_keys(rank), rank >= 0, ratios.min())] = -1
        return rank

    def _mislabelled(self, rows: Rows, keys: Keys, paired: Mask, ratio: float) -> NDArray[np.intp]:
        """Find unmeasured levels whose labels belong to another level.

        Where some labels repeat, others are wrong without repeating. The isotope shift of such a
        level is twice its neighbours' or none at all, or more than a vibration can have.
        """
        at = np.flatnonzero(paired & pd.Series(keys, copy=False).isin(self._shifts.index))
        frame = pd.DataFrame({"j": rows.j[at], "parent": self.e_calc(keys[at])}, at)
        rotation = 2 * frame.groupby("j")["parent"].transform("min")  # at most
        frame = frame[frame["parent"] > 0].sort_values("parent")
        frame["drop"] = drop = 1 - rows.e_calc[frame.index] / frame["parent"]
        nearby = frame.groupby("j")["drop"].rolling(7, center=True, min_periods=1).median()
        typical = nearby.droplevel(0)[frame.index]
        power = (1 + np.minimum(rotation[frame.index] / frame["parent"], 1)) / 2
        most = 1 - min(ratio, 1) ** power
        odd = ((drop - typical).abs() > np.maximum(typical.abs(), _SLACK)) | (drop > most + _SLACK)
        return frame.index[odd & ~rows.known[frame.index]].to_numpy()


def copied(shift: Floats, parent_shift: Floats) -> Mask:
    """Find the rows marked as measured that are really eq. 1: the parent's shift, to the digit.

    Real measurements agree that closely by chance too, but then far more of them nearly do.
    """
    rounding = 2.1e-6  # of four energies with six decimals
    difference = np.abs(shift - parent_shift)
    telling = np.abs(parent_shift) > 10 * rounding
    same = np.count_nonzero(telling & (difference <= rounding))
    # With few decimals, two thirds of the real ones can agree, and the rest by one digit.
    digit = last_digit(shift)
    is_near = (difference > rounding) & (difference < max(2e-3, 1.5 * digit))
    nearly = np.count_nonzero(telling & is_near)
    if same < 5 or same < (2 if digit < rounding else 9) * nearly:
        return np.zeros(len(shift), bool)
    # Where nearly all are copies, so are those whose parent level has since left its list.
    if same > 0.9 * np.count_nonzero(telling):
        return ~(difference > rounding)
    return difference <= rounding


def _in_order(rows: Rows, keys: Keys, chosen: Mask) -> pd.DataFrame:
    """Return the chosen rows with their rank in energy, group size and gap to the row below.

    `sole` marks a row that is the only known one of its group.
    """
    at = np.flatnonzero(chosen)
    frame = pd.DataFrame({"key": keys[at], "e_calc": rows.e_calc[at], "known": rows.known[at]}, at)
    frame = frame.sort_values("e_calc", kind="stable")
    groups = frame.groupby("key", sort=False)["e_calc"]
    frame["sole"] = frame["known"] & (frame.groupby("key")["known"].transform("sum") == 1)
    return frame.assign(rank=groups.cumcount(), size=groups.transform("size"), gap=groups.diff())
