"""Sheets as LaTeX tables."""

from collections.abc import Iterable

from .findings import Sheet

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # After a line break, [ and * would be read as its options.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " "}
    | {"±": r"$\pm$", "θ": r"$\theta$", "α": r"$\alpha$", "▲": r"$\uparrow$", "▼": r"$\downarrow$"}
)
PREAMBLE = "% Needs \\usepackage{booktabs,longtable}. The widest tables need a landscape page.\n"


def to_latex(sheets: Iterable[Sheet]) -> str:
    return PREAMBLE + "".join(map(_table, sheets))


def _table(sheet: Sheet) -> str:
    columns = "l" * sheet.text_columns + "r" * (len(sheet.headers) - sheet.text_columns)
    lines = [
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{_text(f'{sheet.title}. {sheet.note}')}}} \\",
        r"\toprule",
        " & ".join(map(_text, sheet.headers)) + r" \\",
        r"\midrule",
        r"\endhead",
        *(
            " & ".join(_text(cell, (row, column) in sheet.bold) for column, cell in enumerate(cells)) + r" \\"
            for row, cells in enumerate(sheet.rows)
        ),
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n" + "\n".join(lines) + "\n"


def _text(text: str, bold: bool = False) -> str:
    escaped = text.translate(_ESCAPES)
    return rf"\textbf{{{escaped}}}" if bold else escaped
