"""What a cell holds, judged from its text; and columns of text as numbers."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slob.arrays import Floats

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}-\d\d"
    rf"|\d{{8}}(?=[ T_-]+\d)|(?:\d{{1,4}}[-/ ]?)?{_MONTH}[-/ ]?\d{{1,4}}(?:,? \d{{4}})?"
)
_CLOCK = r"\d\d?:\d\d.*"
_TIME = re.compile(rf"(?:[a-z]{{3,9}}, ?)?(?:{_DATE})(?:[ TD,_-]+(?:{_CLOCK}|\d{{4}}.*))?", re.I)
_SHAPE = str.maketrans("0123456789", "1" * 10)  # a column has few shapes, so each is judged once
_NOTHING = r"|-+|\.|#?n/?a|<na>|nan|nat|null|none"
_ORNAMENT = "^(?:R|R\\$|US\\$)|[$€£¥₹+' \t\u00a0\u202f]"  # currencies, and spaces between thousands
_NUMBERS = {
    "point": r"-?(?:(?:[1-9]\d?\d?(?:,\d\d)*(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE]-?\d+)?",
    "comma": r"-?(?:(?:[1-9]\d?\d?(?:\.\d{3})+|\d+)(?:,\d*)?|,\d+)(?:[eE]-?\d+)?",
}


def kind_of(cell: str) -> str:
    """One of "date" (with or without a clock), "clock", "number", "text", or "" for nothing."""
    return _kind_of_shape(cell.translate(_SHAPE))


@lru_cache(4096)
def _kind_of_shape(cell: str) -> str:
    if re.fullmatch(_NOTHING, cell, re.I):
        return ""
    if _TIME.fullmatch(cell):
        return "date"
    if re.fullmatch(_CLOCK, cell):
        return "clock"
    return "number" if marks_that_fit(cell) else "text"


def usual_kind(cells: Iterable[str]) -> str:
    kinds = Counter(filter(None, map(kind_of, cells)))
    return kinds.most_common(1)[0][0] if kinds else ""


def count_values(row: Iterable[str]) -> int:
    return sum(kind_of(cell.strip()) not in ("", "text") for cell in row)


def marks_that_fit(cell: str) -> list[str]:
    """The decimal marks under which a cell is a number: both, for 12 or 1,234."""
    bare = re.sub(_ORNAMENT, "", cell)
    return [mark for mark, number in _NUMBERS.items() if re.fullmatch(number, bare, re.A)]


def to_numbers(cells: pa.Array, mark: str) -> Floats:
    """NaN for a cell that holds nothing, and infinity for one that holds no number."""
    if not pa.types.is_string(cells.type):
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    # Cells that need no tidying are the rule, and several times faster.
    if mark == "point" or not pc.any(pc.match_substring(cells, ".")).as_py():
        plain = cells if mark == "point" else pc.replace_substring(cells, ",", ".")
        for trimmed in (False, True):
            try:
                plain = pc.ascii_trim(plain, " $") if trimmed else plain
                return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                pass
    distinct = pc.dictionary_encode(cells, "encode")
    return _tidied(distinct.dictionary.fill_null(""), mark)[distinct.indices.to_numpy()]


def _tidied(cells: pa.Array, mark: str) -> Floats:
    cells = pc.replace_substring_regex(cells, _ORNAMENT, "")
    nothing = pc.match_substring_regex(cells, f"^(?:{_NOTHING})$", ignore_case=True)
    number = pc.match_substring_regex(cells, f"^(?:{_NUMBERS[mark]})$")
    cells = pc.replace_substring(cells, "," if mark == "point" else ".", "")
    cells = pc.if_else(number, pc.replace_substring(cells, ",", "."), "inf")
    return np.where(nothing, np.nan, cells.cast(pa.float64()))
