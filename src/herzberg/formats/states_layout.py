"""What each column of a `.states` file holds.

Def files often disagree with their `.states`, so the content decides, and the def file names what
it can.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, takewhile

from herzberg.formats.exomol_json import AUXILIARY, E_CALC, OPTIONAL, REQUIRED, SOURCE, Field

#: Source labels in lower case. Older lists mark MARVEL, Duo and IE with `m`, `d` and `i`.
MEASURED = frozenset({"ma", "eh", "mo", "hi", "m", "marvel", "hitran"})
SHIFTED = frozenset({"ps", "pe"})
ESTIMATED = SHIFTED | {"ie", "ml", "i"}
CALCULATED = frozenset({"ca", "d", "duo", "trove", "calc"})

ROLES = ("id", "energy", "g_tot", "j", "unc", "tau", "gfactor", "source", "e_calc", "line")
#: What a list writes where it has no value.
MISSING = re.compile(r"[-+]?(nan|inf|infinity)|\*+", re.I)
#: And what some write in a column of calculated energies.
PLACEHOLDERS = (0, -1)
#: As C or Fortran writes it.
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eEdD]?[-+]\d+|[eEdD]\d+)?", re.ASCII)
#: Finds what no quantum number has: a second decimal, a fraction other than .5, or an exponent.
FINE = re.compile(r"\.\d\d|\.[1-46-9]|\d[eEdD][-+]?\d")
_DUO_LABELS = ("+/-", "e/f", "ElecState", "v", "Lambda", "Sigma", "Omega")


@dataclass(frozen=True)
class Column:
    """One column: a name from `ROLES` or a label's, its declaration, and whether it is a label."""

    name: str
    field: Field
    is_label: bool = False

    @property
    def is_text(self) -> bool:
        return self.is_label or self.name == "source" or self.field.ffmt.startswith("A")


class _Content:
    """A sample of the tokens of one column."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tokens
        self.counts = Counter(tokens)
        self.known = {token for token in self.counts if not MISSING.fullmatch(token)}
        self.numeric = all(map(NUMBER.fullmatch, self.known))
        self.continuous = self.numeric and any(map(FINE.search, self.known))

    def share(self, pattern: str) -> float:
        fits = re.compile(pattern, re.I).fullmatch
        return sum(count for token, count in self.counts.items() if fits(token)) / len(self.tokens)

    def suits(self, field: Field) -> bool:
        name = field.name.rpartition(":")[2]
        if name in ("+/-", "e/f") or self.known in ({"e", "f"}, {"+", "-"}):
            return self.known <= set(name.split("/")) or not (self.numeric or "/" in name)
        return not self.known or self.numeric != field.ffmt.upper().startswith("A")

    def field(self, name: str) -> Field:
        width = max(map(len, self.tokens))
        places = max(len(token.partition(".")[2]) for token in self.tokens)
        if not self.numeric:
            return Field(name, f"A{width}", f"%{width}s", name)
        if places:
            return Field(name, f"F{width}.{places}", f"%{width}.{places}f", name)
        return Field(name, f"I{width}", f"%{width}d", name)


def infer(rows: list[list[str]], declared: Sequence[Field]) -> list[Column]:
    """Name the columns of sample rows, which all have the same length, at least four."""
    contents = [_Content(tokens) for tokens in zip(*rows, strict=True)]
    required = declared[:4] if len(declared) >= 4 else REQUIRED
    columns = [Column(role, field) for role, field in zip(ROLES, required, strict=False)]
    if any("." in token for token in contents[3].known) and required[3].ffmt.startswith("I"):
        columns[3] = Column("j", replace(required[3], ffmt="F7.1", cfmt="%7.1f"))
    # Only at the front: further on, `tau` is a torsional quantum number.
    optional = list(takewhile(lambda field: field.name in OPTIONAL, declared[4:]))
    by_name = {field.name: field for field in optional}
    for name in _optional(contents[4:], [name for name in OPTIONAL if name in by_name]):
        columns.append(Column(name, by_name.get(name, OPTIONAL[name])))

    named = list(declared[4 + len(optional) :])
    special = {}
    e_calc = _calculated(contents, len(columns))
    for role, default, found in (
        ("source", SOURCE, _source(contents, len(columns), e_calc)),
        ("e_calc", E_CALC, e_calc),
    ):
        field = next((f for f in named if _is_called(f, role)), default)
        named = [f for f in named if not _is_called(f, role)]
        if found is not None:
            special[found] = Column(role, replace(field, name=default.name))

    rest = [index for index in range(len(columns), len(contents)) if index not in special]
    taken = set(ROLES)
    for index, field in zip(rest, _labels([contents[i] for i in rest], named), strict=True):
        name = field.name
        while name in taken:
            name += "'"
        taken.add(name)
        is_label = not contents[index].continuous and not name.startswith(AUXILIARY)
        special[index] = Column(name, replace(field, name=name), is_label)
    return columns + [special[index] for index in sorted(special)]


def _optional(contents: list[_Content], declared: list[str]) -> tuple[str, ...]:
    """Tell which of uncertainty, lifetime and Landé factor follow J."""
    count = 0
    for content in contents[:3]:
        # 0.5 may be a quantum number, unless the def file expects one of these here.
        is_real = content.numeric and all("." in token for token in content.known)
        if content.known and not (content.continuous or (is_real and count < len(declared))):
            break
        count += 1

    def is_often(content: _Content, pattern: str) -> bool:
        return content.share(pattern) > max(0.01, 2 / len(content.tokens))

    negative = r"-(?!1\.0+(e.00)?$).*"  # -1 stands for a missing value
    if count == len(declared):
        # A def file that is wrong about the uncertainty would have another column overwritten.
        first = contents[0] if declared[:1] == ["unc"] else None
        if not first or not (is_often(first, negative) or "inf" in first.tokens[0].lower()):
            return tuple(declared)

    def evidence(name: str, content: _Content) -> float:
        # A Landé factor is often zero or negative; an uncertainty never is, but for a few rows.
        signed = is_often(content, rf"0\.0*(e.00)?|{negative}")
        exponent = content.share(r".*\d[ed].*|\+?inf.*|nan") > 0.5
        guess = "gfactor" if signed else "tau" if exponent else "unc"
        return (name == guess) + 0.4 * (name in declared)

    choices = combinations(OPTIONAL, count)
    return max(choices, key=lambda names: sum(map(evidence, names, contents)))


def _is_called(field: Field, role: str) -> bool:
    pattern = "source" if role == "source" else r"e_?cal|calc|e_?duo"
    return bool(re.match(pattern, field.name.removeprefix(AUXILIARY), re.I))


def _source(contents: list[_Content], first: int, e_calc: int | None) -> int | None:
    """Find the source labels. Beside `e_calc`, most of them may be a list's own inventions."""
    pattern = "|".join(MEASURED | ESTIMATED | CALCULATED)
    for index in reversed(range(first, len(contents))):
        content = contents[index]
        is_beside = e_calc in (index - 1, index + 1) and content.share("[a-z]{1,2}") == 1
        if content.known != {"D"} and content.share(pattern) > (0 if is_beside else 0.5):
            return index
    return None


def _calculated(contents: list[_Content], first: int) -> int | None:
    """Find the column that repeats the energy, to within what a correction could be."""
    for index in reversed(range(first, len(contents))):
        if contents[index].continuous:
            pairs = zip(contents[1].tokens, contents[index].tokens, strict=True)
            known = ((number(a), number(b)) for a, b in pairs if b in contents[index].known)
            close = [math.isclose(a, b, rel_tol=0.02) for a, b in known if b not in PLACEHOLDERS]
            if sum(close) > len(close) / 2:
                return index
    return None


def number(token: str) -> float:
    """Return a token as a number, or NaN."""
    try:
        return float(re.sub(r"(?<=[\d.])[dD]", "e", token))
    except ValueError:
        return math.nan


def _labels(contents: list[_Content], declared: list[Field]) -> list[Field]:
    """Pair columns with declared labels in order, skipping whichever has no partner."""
    if len(declared) > len(contents):
        declared = list({field.name: field for field in declared}.values())
    queue, fields = list(declared), []
    guesses = _guesses(contents)
    for index, content in enumerate(contents):
        left = len(contents) - index
        while len(queue) > left and not content.suits(queue[0]):
            queue.pop(0)
        if queue and (len(queue) >= left or content.suits(queue[0])):
            field = queue.pop(0)
            name = field.name or guesses[index]
            fields.append(field if field.name and field.cfmt else content.field(name))
        else:
            fields.append(content.field(guesses[index]))
    return fields


def _guesses(contents: list[_Content]) -> list[str]:
    names = [f"label{place}" for place in range(1, len(contents) + 1)]
    for index, content in enumerate(contents):
        if content.known and content.known <= {"+", "-"}:
            names[index] = "+/-"
        elif content.known and content.known <= {"e", "f"}:
            names[index] = "e/f"
    is_numeric = [content.numeric for content in contents[2:7]]
    if names[:2] == ["+/-", "e/f"] and is_numeric == [False, True, True, True, True]:
        # Duo writes the state and v, and then Λ, Σ and Ω = Λ + Σ.
        projections = zip(*(map(number, content.tokens) for content in contents[4:7]), strict=True)
        count = 4 if any(abs(a + b - c) > 0 for a, b, c in projections) else 7
        names[:count] = _DUO_LABELS[:count]
    return names
