import os
import stat
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest

from fewlabel.engine import __version__, cli
from fewlabel.engine.labeling.status import Flag, LabelSource
from fewlabel.engine.sources.export_request import SUMMARY_SHEET

VERSION_1 = Path(__file__).parents[2] / "stored" / "version-1.fewlabel"
CLASSES = ("ash", "birch", "cedar")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes, and links need a privilege")


def fewlabel(*words):
    return cli.main([str(word) for word in words], open_window=None)


@pytest.fixture
def table(clumps, write_table):
    return write_table(*clumps(spread=3)[::2])


def test_probabilities_agree_with_label_and_confidence_through_every_command(table, tmp_path, read_export):
    project, outputs = tmp_path / "p.fewlabel", [tmp_path / f"{name}.csv" for name in ("label", "export", "apply")]
    commands = (("label", table, "--save-project", project), ("export", project), ("apply", project, table))
    for command, out in zip(commands, outputs, strict=True):
        assert fewlabel(*command, "-o", out, "--probabilities") == 0
        rows = read_export(out)
        assert list(rows[0])[-4:] == ["fewlabel_suggestion", *(f"fewlabel_p_{name}" for name in CLASSES)]
        for row in rows:
            values = {name: float(row[f"fewlabel_p_{name}"]) for name in CLASSES}
            assert min(values.values()) >= 0
            assert sum(values.values()) == pytest.approx(1, abs=2e-4)
            assert values[row["fewlabel_label"]] == pytest.approx(float(row["fewlabel_confidence"] or 1), abs=2e-4)
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert fewlabel("export", project, "-o", tmp_path / "out.parquet", "--probabilities") == 0
    typed = pq.read_table(tmp_path / "out.parquet")["fewlabel_p_ash"].to_pylist()
    assert typed == [float(row["fewlabel_p_ash"]) for row in read_export(outputs[0])]


def test_a_run_that_kept_no_probabilities_says_so(tmp_path, read_export, capsys):
    assert fewlabel("export", VERSION_1, "-o", tmp_path / "out.csv", "--probabilities") == 0
    assert "kept no probabilities" in capsys.readouterr().err
    inferred = [row for row in read_export(tmp_path / "out.csv") if row["fewlabel_confidence"]]
    assert {row["fewlabel_p_Birch"] for row in inferred} == {""}


def test_a_row_for_each_specimen(tmp_path, read_export, capsys):
    rng, lines = np.random.default_rng(0), ["mouse,cage,x,y,class"]
    for replicate in range(3):
        for mouse in range(20, 0, -1):
            label = CLASSES[mouse % 2] if mouse < 9 and replicate == 1 else ""
            x, y = rng.normal(8 * (mouse % 2), 1, 2)
            lines.append(f"M{mouse},{f'cage {mouse % 5}' * (replicate > 0)},{x:.2f},{y:.2f},{label}")
    source, out = tmp_path / "mice.csv", tmp_path / "out.csv"
    source.write_text("\n".join(lines))
    roles = ("--role", "mouse=specimen", "--role", "cage=ignored")
    assert fewlabel("label", source, "-o", out, *roles, "--by-specimen", "--probabilities") == 0
    assert "Left out 2 columns" in capsys.readouterr().err
    names = ("mouse", "cage", "fewlabel_label", "fewlabel_rows")
    assert [(*map(row.get, names), row["fewlabel_source"] == "given") for row in read_export(out)] == [
        (f"M{mouse}", f"cage {mouse % 5}", CLASSES[mouse % 2], "3", mouse < 9) for mouse in range(20, 0, -1)
    ]


def test_a_row_for_each_specimen_needs_specimens(tmp_path, capsys):
    assert fewlabel("export", VERSION_1, "-o", tmp_path / "out.csv", "--by-specimen") == 2
    assert "NAME=specimen" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_workbook_explains_itself(table, tmp_path, capsys):
    assert fewlabel("label", table, "-o", tmp_path / "out.xlsx", "--seed", 41, "--probabilities") == 0
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book.active.values
    lines = list(book[SUMMARY_SHEET].values)
    summary = {line[0]: line[1:] for line in lines}
    labels = [row[header.index("fewlabel_label")] for row in rows]
    assert [summary[name][0] for name in CLASSES] == list(map(labels.count, CLASSES))
    assert (summary["Seed"][0], __version__ in summary["Run"][0]) == ("41", True)
    assert lines[[line[0] for line in lines].index("Verdict") + 1][0] in capsys.readouterr().err
    assert {*header[-9:-3], "fewlabel_p_…"} < set(summary)
    assert {code.word for code in (*Flag, *LabelSource) if code} < {str(line[1]).partition(":")[0] for line in lines}


def test_a_read_only_file_is_not_replaced(tmp_path, capsys):
    out = tmp_path / "out.csv"
    out.write_text("mine")
    out.chmod(stat.S_IREAD)
    assert fewlabel("export", VERSION_1, "-o", out) == 2
    assert "read-only" in capsys.readouterr().err
    assert out.read_text() == "mine"


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_is_followed_and_its_file_keeps_its_mode(tmp_path, mode):
    real, link = tmp_path / "elsewhere" / "real", tmp_path / "out.csv"
    real.parent.mkdir()
    real.write_text("old")
    real.chmod(mode)
    link.symlink_to(real)
    assert fewlabel("export", VERSION_1, "-o", link) == 0
    assert (link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, mode)
    assert "fewlabel_label" in real.read_text()


@posix_only
def test_the_longest_name_is_written_and_impossible_targets_are_refused(tmp_path, capsys):
    longest = "n" * (os.pathconf(tmp_path, "PC_NAME_MAX") - 4)
    assert fewlabel("export", VERSION_1, "-o", tmp_path / f"{longest}.csv") == 0
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name, cause in (
        (f"{longest}n.csv", "shorter name"),
        (f"{longest * 2}/out", "shorter name"),
        ("folder.csv", "is a folder"),
        ("loop.csv", "Could not write"),
    ):
        assert fewlabel("export", VERSION_1, "-o", tmp_path / name) == 2
        assert cause in capsys.readouterr().err
