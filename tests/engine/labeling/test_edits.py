import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fewlabel.engine.base.problems import Refusal
from fewlabel.engine.labeling.edits import Edit, EditKind, Labeling

IN_FILE = np.array([0, 1, 2, -1, -1, 0])


def state(labeling):
    names = [*labeling.names, None]
    listed = [names[code] for code in labeling.listed]
    return [names[code] for code in labeling.codes], listed, labeling.confirmed.tolist(), list(labeling.log)


def test_merging_moves_rows_without_counting_as_editing_them():
    labeling = Labeling("abc", IN_FILE)
    labeling.apply(Edit(EditKind.MERGE_CLASS, code=0, into=1))
    labeling.apply(Edit(EditKind.MERGE_CLASS, code=1, into=2))
    labeling.apply(Edit(EditKind.RENAME_CLASS, code=2, name="all"))
    labeling.apply(Edit(EditKind.LABEL, np.array([3]), 3, "new"))
    assert state(labeling)[:2] == (["all", "all", "all", "new", None, "all"], ["all", "new"])
    assert np.flatnonzero(labeling.edited).tolist() == [3]
    assert labeling.log[-2:] == ["Rename class “c” to “all”", "Label row 4 as “new”"]


def test_names_match_in_any_case_unless_case_tells_classes_apart():
    labeling = Labeling(["Healthy", "AA", "Aa"], IN_FILE)
    assert [labeling.code_of(name) for name in (" healthy", "Aa", "aa")] == [0, 2, None]
    with pytest.raises(Refusal, match="merge"):
        labeling.checked_name("AA ")


@given(st.data())
def test_undo_restores_every_earlier_state_and_the_log_replays(data):
    labeling, states = Labeling("abc", IN_FILE), []
    for step in range(data.draw(st.integers(1, 8))):
        rows = np.array(data.draw(st.lists(st.integers(0, 5), min_size=1, unique=True)))
        code, *others = data.draw(st.permutations(labeling.listed))
        edits = [
            Edit(EditKind.LABEL, rows, code),
            Edit(EditKind.CLEAR, rows),
            Edit(EditKind.CONFIRM, rows),
            Edit(EditKind.ADD_CLASS, code=len(labeling.names), name=f"new {step}"),
            Edit(EditKind.RENAME_CLASS, code=code, name=f"renamed {step}"),
            *(Edit(EditKind.MERGE_CLASS, code=code, into=into) for into in others),
        ]
        states.append(state(labeling))
        labeling.apply(data.draw(st.sampled_from(edits)))
    assert state(Labeling("abc", IN_FILE, labeling.edits)) == state(labeling)
    for earlier in reversed(states):
        labeling.undo()
        assert state(labeling) == earlier
