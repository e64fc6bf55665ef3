"""Read numbers as labs type them: 1,5 and 1 234.5, <0.05, n.d., 12%."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask, no_rows
from .cells import Cells, as_mask, matches, texts

SPREADSHEET_ERROR = r"#(?:n/a|n/d|nv|[\pL/0¡¿ ]+[!?])|#+|err:\d+"
_MISSING = (
    r"|\?+|[-–—.*/]+|n\.? ?[ad]\.?|n/[ad]|nan|null|<null>|<na>|none|nil|missing|unknown|k\.a\.|"
    rf"not (?:detected|determined|measured|available|done)|[+-]?(?:inf|infinity|∞)|{SPREADSHEET_ERROR}"
)
_BELOW_LIMIT = r"(?:<|below|under) ?(?:l?lo[dq]|m?dl|ld|lq|rl|detection(?: limit)?)|b\.?d\.?l\.?|bl[dq]|bql|lo[dq]"
_COMMON_GAPS = texts(["", "NA", "?", "N/A"])

_GROUPING = "[ '’\u00a0\u202f\u2009]"
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_UNIT = r"[%‰€$£¥]|°[CF]?|(?:[kmµμunpc]?(?:g|m|l|L|M|s|mol|V|Hz|Pa|Da)|h|min|pp[mb]|I?U)(?:/\pL{1,4})?"
_PARTS = (
    rf"^(?P<bound>[<>≤≥~]?)=?\s*(?P<sign>[+-]?)[€$£¥]?\s*(?P<digits>[\d.,](?:{_GROUPING}?[\d.,])*{_EXPONENT})"
    rf"[\s\pZ]*(?P<unit>{_UNIT}|)$"
)


def written_with(mark: str) -> str:
    """The pattern of an unsigned number with this decimal mark, its thousands grouped or not."""
    other = "," if mark == "." else r"\."
    # Groups of two before the last are India's.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:(?:{other}|{_GROUPING})\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    return rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"


ANY_NUMBER = rf"[+\-−]?(?:{written_with('.')}|{written_with(',')})"


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column read as numbers. `values` is NaN where a cell gives none; the other fields list rows."""

    values: Floats
    bounded: Ints = field(default_factory=no_rows)  # "<0.05", read as half the limit, or ">100", as the limit
    below: Ints = field(default_factory=no_rows)  # "<LOD": small, but with no figure
    words: Ints = field(default_factory=no_rows)  # neither a number nor a known way to say "missing"


def read_numbers(cells: Cells, decimal: str) -> Numbers:
    plain = _plain_numbers(cells, decimal)
    if plain is not None:
        return Numbers(plain)
    encoded = cells.dictionary_encode()
    distinct, codes = pc.utf8_trim_whitespace(encoded.dictionary), encoded.indices.to_numpy()
    values, bounded = _typed_numbers(distinct, decimal)
    below = matches(distinct, f"(?i:{_BELOW_LIMIT})")
    words = np.isnan(values) & ~below & ~is_missing(distinct)
    return Numbers(_finite(values)[codes], *(np.flatnonzero(kind[codes]) for kind in (bounded, below, words)))


def is_missing(cells: Cells) -> Mask:
    return matches(cells, f"(?i:{_MISSING})")


def _plain_numbers(cells: Cells, decimal: str) -> Floats | None:
    """The fast path, for a column that holds only bare numbers and the commonest gaps."""
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    cells = pc.if_else(pc.is_in(cells, _COMMON_GAPS), pa.scalar(None, pa.string()), cells)
    with suppress(pa.ArrowInvalid):
        # A cast is slow to fail, so a few cells go first.
        cells.slice(0, 20).cast(pa.float64())
        return _finite(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return None


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _typed_numbers(cells: Cells, decimal: str) -> tuple[Floats, Mask]:
    cells = pc.replace_substring_regex(pc.utf8_ltrim(cells, "'"), "[−–]", "-")
    parts = pc.extract_regex(cells, _PARTS)
    bound, sign, digits, unit = (part.fill_null("") for part in parts.flatten())
    fits = {mark: matches(digits, written_with(mark)) for mark in ".,"}
    # 1,234 can be read both ways. It follows the cells of its column that cannot, and failing those the table.
    other = "," if decimal == "." else "."
    if (fits[other] & ~fits[decimal]).sum() > (fits[decimal] & ~fits[other]).sum():
        decimal, other = other, decimal
    values = np.full(len(cells), np.nan)
    for mark in (other, decimal):
        bare = pc.replace_substring_regex(digits.filter(fits[mark]), rf"[^\d{mark}eE+-]", "")
        values[fits[mark]] = pc.replace_substring(bare, ",", ".").cast(pa.float64()).to_numpy()
    values[as_mask(pc.equal(sign, "-"))] *= -1
    values[_in_odd_unit(unit)] = np.nan
    values[matches(bound, "[<≤]") & (values > 0)] /= 2
    return values, matches(bound, "[<≤>≥]") & ~np.isnan(values)


def _in_odd_unit(units: Cells) -> Mask:
    """5 g among milligrams must not pass for 5."""
    stated = as_mask(pc.not_equal(units, ""))
    if not stated.any():
        return stated
    tally = pc.value_counts(units.filter(stated))
    usual = tally.field("values")[int(np.argmax(tally.field("counts").to_numpy()))]
    return stated & as_mask(pc.not_equal(units, usual))


def guess_decimal(sample: Cells, separator: str | None) -> tuple[str, str | None]:
    """The decimal mark of these cells and, if none of them settles it, one that could be read both ways."""
    sample = pc.utf8_trim(sample, " +-−<>%")
    point, comma = (matches(sample, written_with(mark)) for mark in ".,")
    if (point != comma).any():
        return ("," if (comma & ~point).sum() > (point & ~comma).sum() else "."), None
    with_comma = sample.filter(comma & matches(sample, ".*,.*"))
    if len(with_comma):
        return ("." if separator == "," else ","), with_comma[0].as_py()
    with_point = sample.filter(point & matches(sample, r".*\..*"))
    return ".", with_point[0].as_py() if len(with_point) and separator == ";" else None
