"""Read an FCS file with FlowIO, once its header has been checked."""

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from flowio import FlowData
from flowio.exceptions import FCSParsingError

from ...base.arrays import Floats
from ...base.problems import Refusal
from .limits import MAX_CHANNELS, check_limit, check_totals

SPILLOVER_KEYWORDS = ("spillover", "spill")
BYTE_ORDERS = ("1,2,3,4", "4,3,2,1", "1,2", "2,1")
FLOAT_BITS = {"F": 32, "D": 64}
# A plate's wells may share one file.
MOST_DATA_SETS = 1_536
SAVE_AGAIN = "Export it again as FCS 3.0 or 3.1 from your cytometry software."
# What a damaged header or text raises in FlowIO.
_DAMAGE = (FCSParsingError, ValueError, LookupError, EOFError, ArithmeticError, TypeError, MemoryError, re.error)


@dataclass(frozen=True)
class Channel:
    """`top` is the end of its scale, and `column` its name in the dataset's table."""

    detector: str
    marker: str
    top: float
    column: str = ""

    @property
    def title(self) -> str:
        return f"{self.marker} ({self.detector})" if self.marker else self.detector


@dataclass(frozen=True)
class FcsFile:
    """`keywords` are in lower case, with no $."""

    name: str
    count: int
    channels: tuple[Channel, ...]
    keywords: dict[str, str]

    @property
    def spillover_text(self) -> str:
        return next((self.keywords[key] for key in SPILLOVER_KEYWORDS if key in self.keywords), "")

    @cached_property
    def spillover(self) -> tuple[list[Channel], Floats] | None:
        """The matrix and its channels, if it can be used."""
        count, *rest = (part.strip() for part in self.spillover_text.split(","))
        size = int(count) if count.isdecimal() and len(count) < 5 else 0
        # Miltenyi numbers the channels, where the standard names them.
        known = {str(number): one for number, one in enumerate(self.channels, 1)}
        known |= {one.detector: one for one in self.channels}
        try:
            channels, matrix = [known[name] for name in rest[:size]], np.array(rest[size:], dtype=float)
            matrix = matrix.reshape(size, size)
        except (KeyError, ValueError):
            return None
        usable = size and len(set(channels)) == size and np.isfinite(matrix).all()
        return (channels, matrix) if usable and np.linalg.matrix_rank(matrix) == size else None


@dataclass(frozen=True, eq=False)
class DataSet:
    """One of a file's data sets, not yet read. It starts at `offset`."""

    file: FcsFile
    path: Path
    offset: int
    trust_header: bool

    def read(self) -> Floats:
        """Events × channels, on the linear scale. Time is in seconds, if the file says how long a step is."""
        data = _flow_data(self.path, self.file.name, self.offset, use_header_offsets=self.trust_header)
        size = self.file.count * data.channel_count
        if len(data.events) < size:
            raise _cut_short(self.file.name)
        del data.events[size:]
        if not re.fullmatch(r"\s*\d*\.?\d+(e[-+]?\d+)?\s*", data.text.get("timestep", ""), re.IGNORECASE):
            data.text.pop("timestep", None)
        with np.errstate(all="ignore"):
            values = data.as_array().astype(np.float32)
        values[np.isinf(values)] = np.nan
        return values


def data_sets(path: Path, name: str) -> Iterator[DataSet]:
    """From the headers alone."""
    offset = 0
    for _ in range(MOST_DATA_SETS):
        data = _flow_data(path, name, offset, only_text=True)
        try:
            found, step = _checked(data, path, name, offset), int(data.text.get("nextdata", 0))
        except Refusal:
            raise
        except _DAMAGE as error:
            raise _damaged(name) from error
        yield found
        if step <= 0:
            return
        offset += step


def _flow_data(path: Path, name: str, offset: int, **options: bool) -> FlowData:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            file.seek(offset)
            start = file.read(6)
            if not start.startswith(b"FCS"):
                cause = "does not start as an FCS file does" if start else "is empty"
                raise _cut_short(name) if offset else Refusal(f"{name} {cause}. Copy it again from the instrument.")
            if start[3:] not in (b"2.0", b"3.0", b"3.1"):
                version = start.decode("ascii", "replace")
                raise Refusal(f"{name} is {version}, and Fewlabel reads FCS 2.0 to 3.1. {SAVE_AGAIN}")
            # Many instruments state the last byte one too high, or differently in the header and in the text.
            lenient = {"ignore_offset_error": True, "ignore_offset_discrepancy": True}
            return FlowData(file, nextdata_offset=offset, **lenient, **options)
    except Refusal:
        raise
    except OSError as error:
        raise Refusal(f"Could not read {name}: {error.strerror or error}. Check that you may open it.") from error
    except _DAMAGE as error:
        short = isinstance(error, EOFError) or "greater than file size" in str(error)
        raise (_cut_short if short else _damaged)(name) from error


def _checked(data: FlowData, path: Path, name: str, offset: int) -> DataSet:
    text, count, width = data.text, data.event_count, data.channel_count
    check_limit(f"{name} claims", width, MAX_CHANNELS, "channels")
    check_totals(f"{name} claims", count, width)
    if count < 0 or not width or sorted(data.channels) != list(range(1, width + 1)):
        raise _damaged(name)
    event_size = _event_bits(text, width, name) // 8
    in_header = data.header["data_stop"] - data.header["data_start"] + 1
    in_text = in_header if data.version == "2.0" else int(text["enddata"]) - int(text["begindata"]) + 1
    trust_header = in_header - count * event_size in (0, 1) and in_text - count * event_size not in (0, 1)
    size = in_header if trust_header else in_text
    if size < count * event_size:
        raise Refusal(f"{name} is damaged: it claims {count:,} events, but has room for fewer. Copy it again.")
    check_totals(f"{name} has room for", size // event_size, width)
    channels = tuple(_channel(data.channels[number]) for number in range(1, width + 1))
    return DataSet(FcsFile(name, count, channels, dict(text)), path, offset, trust_header)


def _event_bits(text: Mapping[str, str], width: int, name: str) -> int:
    kind = text["datatype"].upper()
    bits = [int(text[f"p{number + 1}b"]) for number in range(width)] if kind == "I" else []
    odd = sorted(set(bits) - {8, 16, 32})
    for unsupported, cause in (
        (text["mode"].upper() != "L", "holds histograms, and no list of events"),
        (kind not in ("I", *FLOAT_BITS), "stores its values as text"),
        (odd, f"stores its values in {odd and odd[0]} bits"),
        (text["byteord"] not in BYTE_ORDERS, "has a mixed byte order"),
    ):
        if unsupported:
            raise Refusal(f"{name} {cause}, which Fewlabel cannot read. {SAVE_AGAIN}")
    return sum(bits) or width * FLOAT_BITS[kind]


def _channel(stated: Mapping) -> Channel:
    detector, marker = (" ".join(stated[key].split()) for key in ("pnn", "pns"))
    decades, lowest = stated["pne"]
    top = (lowest * 10 ** min(decades, 30) if decades > 0 else stated["pnr"]) / (stated["png"] or 1)
    repeated = marker.casefold() == detector.casefold() or detector.casefold() == "time"
    return Channel(detector or "channel", "" if repeated else marker, top if np.isfinite(top) else 0)


def _cut_short(name: str) -> Refusal:
    return Refusal(f"{name} is cut short: it ends before its events do. Copy it again from the instrument.")


def _damaged(name: str) -> Refusal:
    return Refusal(f"{name} is damaged: its description of the channels cannot be read. {SAVE_AGAIN}")
