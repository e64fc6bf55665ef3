import bz2
import csv
import gzip

import numpy as np
import pytest
from plain_tables import open_dataset, reopen

from fewlabel.engine.base.problems import Cancel, Refusal, Stopped
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions, Role
from fewlabel.engine.sources.tables import limits, reading
from fewlabel.engine.sources.tables.formats import delimited
from fewlabel.engine.sources.tables.opening import paste_dataset
from fewlabel.engine.sources.tables.table import UnusableTable
from fewlabel.engine.sources.tables.text import cells


def german(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


def aligned(rows):
    return "".join(" ".join(f"{cell or '?':>10}" for cell in row) + "\n" for row in rows)


WAYS_TO_SAVE = {
    "plain": lambda lab: lab.rows(),
    "semicolons": lambda lab: lab.text(lab.rows(), delimiter=";"),
    "tabs": lambda lab: lab.text(lab.rows(), delimiter="\t"),
    "pipes": lambda lab: lab.text(lab.rows(), delimiter="|"),
    "aligned": lambda lab: aligned(lab.rows()),
    "aligned with decimal commas": lambda lab: aligned(lab.rows()).replace(".", ","),
    "aligned with gaps": lambda lab: aligned([[row[3], *row[:3]] for row in lab.rows()]).replace("?", " "),
    "numpy's header": lambda lab: "# " + lab.text(lab.rows(), delimiter=" "),
    "dashes below": lambda lab: [lab.header, ["-", "-", "-", ""], *lab.rows()[1:]],
    "numbers for names": lambda lab: [["-400", "90000", "420", "Befund"], *lab.rows()[1:]],
    "old Mac line ends": lambda lab: lab.text(lab.rows(), lineterminator="\r"),
    "all quoted": lambda lab: lab.text(lab.rows(), quoting=csv.QUOTE_ALL),
    "spaces before quotes": lambda lab: lab.text(lab.rows(), quoting=csv.QUOTE_ALL).replace(",", ", "),
    "German": lambda lab: lab.text(lab.rows(german), delimiter=";"),
    "German with commas": lambda lab: lab.rows(german),
    "French": lambda lab: lab.text(lab.rows(lambda value: german(value).replace(".", "\u202f")), delimiter=";"),
    "thousands": lambda lab: lab.rows("{:,.2f}".format),
    "Excel's hint": lambda lab: "sep=;\n" + lab.text(lab.rows(), delimiter=";"),
    "title": lambda lab: [["Run of 3 May, bench 2"], [], *lab.rows()],
    "settings above": lambda lab: [["Operator", "Bo", "Gain", "2"], ["Version", "2", "", ""], [], *lab.rows()],
    "group names above": lambda lab: [["size", "size", "light", ""], *lab.rows()],
    "units below": lambda lab: [lab.header, ["mm", "mg", "mV", ""], *lab.rows()[1:]],
    "empty rows": lambda lab: [[], *lab.rows()[:9], [" "], ["", "", "", ""], *lab.rows()[9:], [], []],
    "empty margins": lambda lab: [["", *row, "", ""] for row in lab.rows()],
    "short rows": lambda lab: [list(filter(None, row)) for row in lab.rows()],
    "remarks below": lambda lab: [*lab.rows(), [], ["Exported by the reader"]],
    "joined files": lambda lab: [*lab.rows()[:20], lab.header, *lab.rows()[20:]],
    "no header": lambda lab: lab.rows()[1:],
    "no header but a title": lambda lab: [["Run of 3 May"], *lab.rows()[1:]],
    "wavelengths": lambda lab: [["400", "410", "420", "Befund"], *lab.rows()[1:]],
    "blank header": lambda lab: [["", "", "", "class"], *lab.rows()[1:]],
    "R's row names": lambda lab: [lab.header, *([f"r{index}", *row] for index, row in enumerate(lab.rows()[1:]))],
    "samples in columns": lambda lab: [list(column) for column in zip(*lab.rows(), strict=True)],
    "gzip": lambda lab: gzip.compress(lab.text(lab.rows()).encode()),
    "UTF-16": lambda lab: lab.text(lab.rows(), delimiter="\t").encode("utf-16"),
    "byte-order mark": lambda lab: lab.text(lab.rows()).encode("utf-8-sig"),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_reads_as_the_clean_file_does(lab, way):
    dataset = lab.open(WAYS_TO_SAVE[way](lab))
    lab.assert_clean(dataset)
    lab.assert_clean(open_dataset(dataset.table.path, dataset.options))


def test_a_clean_file_needs_no_dialog_and_skipped_rows_are_stated(lab):
    assert not lab.open(lab.rows()).doubtful
    assert "1 row above the header in row 3" in lab.notices(lab.open(WAYS_TO_SAVE["title"](lab)))["title-rows"]
    assert lab.open(WAYS_TO_SAVE["samples in columns"](lab)).doubtful


def test_a_rising_first_row_beside_an_id_is_no_header(lab):
    rows = [[f"S{row}", 10 + row / 50, 20 + row / 99, 30 - row / 70, "ab"[row % 2]] for row in range(30)]
    assert lab.open([["S", 10.1, 20, 30, "b"], *rows]).table.n_rows == 31


def test_spaces_in_a_long_header_are_not_the_separator(lab):
    rows = [
        [f"mass {index} (mg)" for index in range(900)],
        *np.random.default_rng(0).random((8, 900)).round(2).tolist(),
    ]
    assert lab.open(lab.text(rows, delimiter=";")).X.shape == (8, 900)


def test_times_of_day_are_no_libsvm_pairs(lab):
    rows = lab.rows(when=[f"2024-05-03 {row % 12}:30 {row % 9}:45" for row in range(40)])
    lab.assert_clean(lab.open(rows))


def test_a_headerless_row_with_gaps_is_no_title(lab):
    dataset = lab.open("".join(f"{value},{'ab'[row % 2] * (row > 5)}\n" for row, value in enumerate(lab.X[:, 0])))
    np.testing.assert_allclose(dataset.X[:, 0], lab.X[:, 0])


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ("健康", "枯萎")),
        ("utf-8", ("健康", "枯萎")),
        ("utf-8", ("29 ℃", "✅")),
        ("utf-16", ("健康", "枯萎")),
        ("utf-8", ("≤ 5 €", "α")),
        ("utf-8", ("磊劲抱贾", "λ→")),
        ("gbk", ("斑点", "枯萎")),
        ("utf-32", ("grün", "welk")),
        ("gbk", ("長葉", "朱镕")),
        ("cp1252", ("Größe", "não")),
        ("cp1252", ("20 °C", "5 µg")),
        ("cp1252", ("flétri", "grün")),
    ],
)
def test_encodings(lab, encoding, words):
    text = lab.text(lab.rows()).replace("healthy", words[0]).replace("wilted", words[1])
    dataset = open_dataset(lab.save(text, encoding=encoding))
    assert set(dataset.classes) == set(words)
    assert ("encoding" in lab.notices(dataset)) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_only_accent_may_come_late_in_a_long_file(lab, encoding):
    word = "grün" if encoding == "cp1252" else "健康"
    rows = [*lab.rows(), *lab.rows()[1:] * 150, ["1", "2", "3", word]]
    assert word in open_dataset(lab.save(rows, encoding=encoding)).classes


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "健康"), ("cp1252", "Größe"), ("cp1251", "больной")])
def test_a_lone_word_in_a_code_page_is_quoted_as_it_was_read(lab, encoding, word):
    dataset = open_dataset(lab.save([*lab.rows(), *lab.rows()[1:] * 150, ["1", "2", "3", word]], encoding=encoding))
    (read,) = set(dataset.classes) - {"healthy", "wilted"}
    assert read.encode(dataset.options.encoding) == word.encode(encoding)
    assert f'"{read}". If that looks garbled, set the encoding' in lab.notices(dataset)["encoding"]


def test_another_code_page_is_named_as_the_cause(lab):
    content = lab.text(lab.rows()).replace("wilted", "больной").replace("class", "класс").encode("cp1251")
    assert "set the encoding" in lab.notices(lab.open(content))["encoding"]
    with pytest.raises(Refusal, match="set the encoding"):
        lab.open(content, label_column="класс")
    assert lab.open(content, encoding="cp1251").classes == ("healthy", "больной")
    with pytest.raises(Refusal, match="utf-16-le"):
        lab.open(lab.text(lab.rows()).encode("utf-16-le"))
    with pytest.raises(Refusal, match="no encoding named 'hex'"):
        lab.open(content, encoding="hex")


def test_the_user_overrules_the_encoding(lab):
    content = lab.text(lab.rows()).replace("wilted", "żółty").encode("cp1250")
    assert lab.open(content, encoding="cp1250").classes == ("healthy", "żółty")
    with pytest.raises(Refusal, match="not utf-8 text"):
        lab.open(content, encoding="utf-8")


def test_a_mark_that_reads_both_ways_is_pointed_out(lab):
    text = lab.text(
        [["count", "class"], *([f"{row % 7 + 1},{row:03}", "ab"[row % 2]] for row in range(20))], delimiter="\t"
    )
    guessed = lab.open(text)
    assert guessed.doubtful
    assert guessed.X[1, 0] == 2.001
    assert lab.open(text, decimal=".").X[1, 0] == 2001


@pytest.mark.parametrize("odd", ['5" pot', '"unclosed', '"big" leaf', '"two\nlines"', "plain"])
def test_a_quote_deep_in_a_long_file_swallows_no_row(lab, odd):
    lines = ["x,class,notes", *(f"{row % 13}.5,{'ab'[row % 2]},fine" for row in range(900))]
    lines[500] = f"1.5,a,{odd}"
    table = lab.open("\n".join(lines)).table
    assert table.n_rows == 900
    assert table.cell(499, 2) == ("two\nlines" if "\n" in odd else odd)
    assert table.cell(899, 0) == "2.5"


def test_pasted_cells(lab):
    dataset = paste_dataset(lab.text(lab.rows(german), delimiter="\t"))
    lab.assert_clean(dataset)
    assert dataset.table.path is None
    assert reopen(dataset, ImportOptions(header_row=0)).table.n_rows == 41


def test_roles_change_without_the_file_but_the_layout_of_a_large_one_does_not(lab, monkeypatch):
    monkeypatch.setattr(reading, "KEPT_BYTES", 0)
    dataset = lab.open(lab.rows())
    assert reopen(dataset, ImportOptions(header_row=2, label_column="4")).table.n_rows == 39
    dataset.table.path.unlink()
    assert reopen(dataset, ImportOptions(roles={"Mass ": Role.IGNORED})).feature_names == ("length", "signal")
    with pytest.raises(Refusal, match="original file"):
        reopen(dataset, ImportOptions(separator=";"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (b",,,\n,,,\n", "empty"),
        (b"a,b,class\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
        (np.random.default_rng(0).bytes(3_000), "binary"),
        (bz2.compress(b"a,b\n1,2\n"), "Unpack it"),
        (b"%PDF-1.7 ...", "PDF"),
        (b"<html><table>", "web page"),
        (b"PK\x03\x04 cut short", "workbook is damaged"),
        (gzip.compress(b"a,b\n1,2\n" * 50)[:-20], "damaged gzip"),
        (b"id,class\n" + b"".join(b"S%d,%d\n" % (row, row % 2) for row in range(30)), "no usable column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(lab, content, cause):
    with pytest.raises(Refusal, match=cause):
        lab.open(content)


def test_missing_files_and_unknown_columns(lab):
    with pytest.raises(Refusal, match="no file"):
        open_dataset(lab.folder / "absent.csv")
    with pytest.raises(Refusal, match="holds no data"):
        open_dataset(lab.folder)
    with pytest.raises(Refusal, match='nearest: "class"'):
        lab.open(lab.rows(), label_column="clas")


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 30), ("MAX_COLUMNS", 3), ("MAX_CELLS", 99), ("MAX_BYTES", 700)]
)
def test_limits_hold_for_packed_files_too(lab, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    packed = gzip.compress(lab.text(lab.rows()).encode())
    assert len(packed) < 700
    with pytest.raises(Refusal, match="too large"):
        lab.open(packed)


def test_too_many_lines_are_refused_before_they_are_read(lab, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 30)
    monkeypatch.delattr(reading, "read_grid")
    with pytest.raises(Refusal, match="41 rows"):
        lab.open(gzip.compress(lab.text(lab.rows()).encode()))


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3 4 5\n" * 50,
        "@relation r\n" + "".join(f"@attribute {name} real\n" for name in "abcde") + "@data\n" + "{1 2}\n" * 50,
    ],
    ids=["aligned", "sparse ARFF"],
)
def test_too_many_cells_are_refused_before_any_is_kept(lab, monkeypatch, text):
    monkeypatch.setattr(limits, "MAX_CELLS", 200)
    monkeypatch.setattr(cells, "BLOCK_CELLS", 10)
    with pytest.raises(Refusal, match="250 cells"):
        lab.open(text)


@pytest.mark.parametrize(
    "options", [{"encoding": "utf-32"}, {"separator": ";"}, {"header_row": 41}, {"label_column": "z"}]
)
def test_what_other_options_may_cure_is_told_apart(lab, options):
    with pytest.raises(UnusableTable):
        lab.open(lab.rows(), **options)


def test_opening_can_be_stopped(lab):
    cancel = Cancel()
    cancel.set()
    with pytest.raises(Stopped):
        open_dataset(lab.save(lab.rows()), cancel=cancel)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_long_file_is_the_same_wherever_its_blocks_end(tmp_path, monkeypatch, ending, encoding):
    rows = [[str(row % 7), f"{row * 0.37 % 5:.2f}", "äß"[row % 2]] for row in range(1500)]
    path = tmp_path / "long.csv"
    path.write_bytes("".join(",".join(row) + ending for row in [["a", "b", "class"], *rows]).encode(encoding))
    # A line takes at most 20 bytes, so some of these cut a letter, or the end of a line, in two.
    for size in range(3500, 3520):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        table = reading.open_table(path, ImportOptions(encoding=encoding), Meter())
        assert [cells.to_pylist() for cells in table.columns] == np.transpose(rows).tolist()


def test_progress_rises_to_the_end_and_a_long_read_stops_midway(lab, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    path = lab.save([*lab.rows(), *lab.rows()[1:] * 100])
    events = []
    open_dataset(path, report=events.append)
    fractions = [event.fraction for event in events]
    assert fractions == sorted(fractions)
    assert np.diff([0, *fractions, 1]).max() < 0.1
    assert events[0].text == "Reading table.csv"

    cancel = Cancel()
    with pytest.raises(Stopped):
        open_dataset(path, cancel=cancel, report=lambda event: event.fraction > 0.2 and cancel.set())
