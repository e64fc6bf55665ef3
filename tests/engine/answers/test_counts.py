from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from experiment import after_run, experiment, project_of

from fewlabel.engine import cli, make_labeler
from fewlabel.engine.answers.choice import Choice
from fewlabel.engine.answers.counts import count_classes
from fewlabel.engine.answers.findings import counted_by
from fewlabel.engine.base.problems import Cancel, Refusal
from fewlabel.engine.base.progress import Meter
from fewlabel.engine.import_options import ImportOptions
from fewlabel.engine.labeling.edits import Edit, EditKind
from fewlabel.engine.project.apply import label_batch, model_of
from fewlabel.engine.project.storage import save_project
from fewlabel.engine.reporting.run_report import run_report
from fewlabel.engine.sources.registry import open_new_batch

TREATMENT, SAMPLE = 0, 1


def fewlabel(*words):
    return cli.main([str(word) for word in words], open_window=lambda file: 1)


def width(project):
    shares = count_classes(project).shares
    return (shares.high - shares.low).mean()


@pytest.fixture
def saved(ran, tmp_path):
    save_project(ran[0], path := tmp_path / "p.fewlabel")
    return path


def test_the_command_agrees_with_python(saved, tmp_path):
    assert fewlabel("counts", saved, "--by", "sample", "-o", tmp_path / "counts.csv") == 0
    table, _ = experiment()
    given = table["class"].map({"": -1, "ash": 0, "birch": 1, "cedar": 2})
    model = make_labeler().fit(table[["length", "width", "depth", "noise"]], given)
    written, returned = pd.read_csv(tmp_path / "counts.csv"), model.class_shares(table["Sample"])
    assert written["Sample"].tolist() == returned["group"].tolist()
    np.testing.assert_allclose(written[["share", "low", "high"]], returned[["share", "low", "high"]], atol=1e-4)
    assert written["count"].tolist() == pd.crosstab(table["Sample"], model.transduction_).to_numpy().ravel().tolist()


def test_the_command_compares_treatments(saved, tmp_path, capsys):
    out, differences = tmp_path / "counts.xlsx", tmp_path / "differences.tsv"
    assert fewlabel("counts", saved, "--by", "Treatment,Sample", "-o", out, "--differences", differences) == 0
    assert len(pd.read_excel(out, engine="calamine")) == 8 * 3
    found = pd.read_csv(differences, sep="\t").set_index("class")
    assert (found["low"] < [-0.5, 0, 0.5]).all()
    assert (found["high"] > [-0.5, 0, 0.5]).all()
    assert (found["p_adjusted"] < 0.05).tolist() == [True, False, True]
    assert "Different from control" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--by", "Treatmnt"), "Choose from: Treatment"),
        (("--by", "Treatment,Sample,noise"), "one column or by two"),
        (("--by", "Treatment", "--paired"), "then by the sample"),
        (("--by", "Treatment,Sample", "--control", "water"), "control, drug"),
        (("--by", "Treatment,Sample", "--paired"), "shares with the control"),
        (("--by", "Sample,Treatment", "--control", "S1"), "count by “Treatment” first"),
    ],
)
def test_the_command_refuses_with_a_cure(saved, tmp_path, capsys, words, said):
    assert fewlabel("counts", saved, *words, "-o", tmp_path / "out.csv") == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_a_project_of_format_1_is_counted_with_a_note(tmp_path, capsys):
    assert fewlabel("counts", Path(__file__).parents[2] / "stored/version-1.fewlabel", "-o", tmp_path / "out.csv") == 0
    found = pd.read_csv(tmp_path / "out.csv")
    assert ((found["low"] < found["share"]) & (found["share"] < found["high"])).all()
    assert "earlier version" in capsys.readouterr().err


def test_accepted_predictions_narrow_nothing_before_or_after_a_run(ran):
    project, _ = ran
    status = project.status()
    half = status.inferred & (np.arange(len(status.label)) % 2 == 0)
    edits = tuple(Edit(EditKind.ACCEPT, np.flatnonzero(half & (status.label == code)), code) for code in range(3))
    accepted = replace(project, edits=edits)
    assert width(accepted) == pytest.approx(width(project))
    assert width(after_run(accepted)) > 0.9 * width(project)


def test_spot_checks_narrow_the_shares_also_after_the_next_run(ran):
    project, truth = ran
    rows = np.random.default_rng(0).permutation(np.flatnonzero(project.status().inferred))[:60]
    checked = replace(project, edits=tuple(Edit(EditKind.SPOT_CHECK, np.array([r]), truth[r], run=1) for r in rows))
    assert width(checked) < 0.7 * width(project)
    again = count_classes(after_run(checked))
    assert (again.spot_checks, again.hidden_labels) == (60, 24)


def test_merged_classes_are_counted_as_one(ran):
    before = count_classes(ran[0])
    merged = count_classes(replace(ran[0], edits=(Edit(EditKind.MERGE_CLASS, code=0, into=2),)))
    assert merged.classes == ("birch", "cedar")
    assert merged.shares.counted[0, 1] == before.shares.counted[0, [0, 2]].sum()
    assert merged.shares.share.sum() == pytest.approx(1)


def test_a_new_batch_is_corrected_by_its_projects_labels(ran, tmp_path):
    table, truth = experiment(rows=10, labels=0, seed=1)
    table.to_csv(path := tmp_path / "new.csv", index=False)
    batch = open_new_batch(ran[0].dataset, [path], ImportOptions(), Meter())
    labeled = label_batch(ran[0], model_of(ran[0], None, Cancel()), batch)
    counts, true = count_classes(labeled), np.bincount(truth) / len(truth)
    assert counts.hidden_labels == 24
    assert ((counts.shares.low <= true) & (true <= counts.shares.high)).all()
    assert "as a new batch" in run_report(labeled, {})


def test_before_a_run_only_the_labels_are_counted():
    found = counted_by(project_of(experiment()[0]), Choice())
    assert found.counts.shares.counted.sum() == 24
    assert found.counts.listing().frame["share"].isna().all()
    assert "once a run" in found.not_compared
    with pytest.raises(Refusal, match="nothing to count"):
        count_classes(project_of(experiment(labels=0)[0]))


def test_one_sample_a_treatment_is_not_tested():
    table, _ = experiment(labels=999)
    found = counted_by(project_of(table[table["Sample"].isin(["S1", "S5"])]), Choice((TREATMENT, SAMPLE)))
    assert found.counts.exact
    assert "No difference can be tested" in found.treatments.finding


def test_names_stay_text_in_files_and_in_the_report():
    table, _ = experiment(rows=10, labels=4)
    table["Treatment"] = table["Treatment"].map({"control": "=cmd()", "drug": "<b>drug"})
    project = after_run(project_of(table, Treatment="ignored", Sample="group"))
    assert "\n'=cmd()," in count_classes(project, [TREATMENT]).listing().text(",")
    page = run_report(project, {})
    assert "<b>" not in page
    assert all(words in page for words in ("&lt;b&gt;drug", "8 groups (“Sample”)", "Holm", "Preparation used no label"))
