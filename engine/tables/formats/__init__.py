"""The readers. A format is told by its content, since files are often misnamed."""

import re

from ...problems import Refusal
from . import arff, delimited, libsvm, matlab, parquet, workbook
from .grid import Grid, Source

# Each has `recognizes(source)` and `read(source)`. The binary formats go first, as the others decode the text.
READERS = (workbook, parquet, matlab, arff, libsvm)

_NO_TABLES = {
    "a PDF document": rb"%PDF-",
    "a web page or an XML document": rb"<(\?xml|!doctype|html|table)\b",
    "a JSON document": rb'(\[\s*)?\{\s*"[^"\n]*"\s*:',
}


def read_grid(source: Source) -> Grid:
    for kind, start in _NO_TABLES.items():
        if re.match(rb"(\xef\xbb\xbf)?\s*" + start, source.content[:1000], re.IGNORECASE):
            raise Refusal(f"The file is {kind}, not a table. Open it in a spreadsheet, and save it as CSV or xlsx.")
    return next((reader for reader in READERS if reader.recognizes(source)), delimited).read(source)
