"""Gates: outlines on two axes that form a tree, and that label the rows inside them for as long as they stay."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import UNLABELED, Floats, Ints, Mask, present_codes
from ..geometry.polygons import rows_inside
from .edits import Edit, EditKind, Labeling
from .facts import Fact
from .parents import Nesting

ROOT = 0


@dataclass(frozen=True)
class GateAxis:
    """A column on the scale that it was drawn on. Rows beyond `low` and `high` count as lying on those ends.

    With a `cofactor` the scale is arcsinh(value / cofactor). `corrected` is whether the values were those after the
    instrument's own correction, such as compensation.
    """

    name: str
    low: float
    high: float
    cofactor: float | None = None
    corrected: bool = False

    def on_scale_of(self, other: "GateAxis", places: Floats) -> Floats:
        values = places if self.cofactor is None else self.cofactor * np.sinh(places)
        return values if other.cofactor is None else np.arcsinh(values / other.cofactor)


@dataclass(frozen=True)
class Gate:
    """Gates count from 1, and `parent` is ROOT or the `number` of another. `code` is the class that it gave last."""

    number: int
    parent: int
    name: str
    axes: tuple[GateAxis, GateAxis]
    corners: tuple[tuple[float, float], ...]
    code: int = UNLABELED


# Where each row lies on an axis, or NaN.
Places = Callable[[GateAxis], Floats]


@dataclass(frozen=True, eq=False)
class GateTree(Nesting):
    """All gates, parents first. Each tree replaces the one before."""

    kind = "gates"

    gates: tuple[Gate, ...] = ()
    title: str = ""

    def describe(self, rows: str) -> str:
        return self.title

    def nested(self, names: Sequence[str]) -> dict[str, str]:
        named = {gate.number: gate.name if gate.code == UNLABELED else names[gate.code] for gate in self.gates}
        own = {named[gate.number]: named[gate.parent] for gate in self.gates if gate.parent != ROOT}
        return {child: parent for child, parent in own.items() if child != parent}

    def __getitem__(self, number: int) -> Gate:
        return next(gate for gate in self.gates if gate.number == number)

    def children(self, number: int) -> list[Gate]:
        return [gate for gate in self.gates if gate.parent == number]

    def below(self, number: int) -> Iterator[Gate]:
        """Each gate within that one, followed by those within it."""
        for child in self.children(number):
            yield child
            yield from self.below(child.number)

    def with_gate(self, gate: Gate) -> "GateTree":
        """In place of the gate of that number, or as a further one."""
        return replace(self, gates=tuple(({one.number: one for one in self.gates} | {gate.number: gate}).values()))

    def without(self, number: int) -> "GateTree":
        gone = {number, *(gate.number for gate in self.below(number))}
        return replace(self, gates=tuple(gate for gate in self.gates if gate.number not in gone))

    def members(self, places: Places, n_rows: int, known: Mapping[int, Ints] | None = None) -> dict[int, Ints]:
        """The rows inside each gate and all its parents, by its number. Those that are `known` are not found again."""
        found: dict[int, Ints] = dict(known or {ROOT: np.arange(n_rows)})
        for gate in (gate for gate in self.gates if gate.number not in found):
            rows = found[gate.parent]
            points = np.column_stack([np.clip(places(axis)[rows], axis.low, axis.high) for axis in gate.axes])
            found[gate.number] = rows[rows_inside(points, np.array(gate.corners))]
        return found


@dataclass(frozen=True, eq=False)
class ByGate(Fact):
    """Marks the edits that gates made. Only such labels change when a gate does."""

    kind = "by gate"


def gate_tree(labeling: Labeling) -> GateTree:
    """With the names that the gates' classes have now."""
    tree = labeling.latest(GateTree) or GateTree()
    codes = labeling.current(np.array([gate.code for gate in tree.gates], dtype=np.intp)).tolist()
    gates = (
        replace(gate, code=code, name=gate.name if code == UNLABELED else labeling.names[code])
        for gate, code in zip(tree.gates, codes, strict=True)
    )
    return replace(tree, gates=tuple(gates))


def decided_singly(labeling: Labeling) -> Mask:
    """The rows that the file or the user labeled, or that the user cleared, other than by a gate."""
    decided = labeling.in_file != UNLABELED
    for edit in labeling.edits:
        if edit.kind is not EditKind.FACT:
            decided[edit.rows] = not isinstance(edit.fact, ByGate)
    return decided


def gating_edits(labeling: Labeling, tree: GateTree, members: dict[int, Ints], title: str) -> list[Edit]:
    """Make `tree` the project's gates, and the labels follow.

    A gate with gates inside it is only their parent. Any other gives its class to its rows, the later gate where two
    overlap. A label that was given singly outranks them all.
    """
    before = gate_tree(labeling)
    tree, new_classes = _with_classes(labeling, tree)
    wanted = np.full(len(labeling.in_file), UNLABELED)
    for gate in tree.gates:
        if gate.code != UNLABELED:
            wanted[members[gate.number]] = gate.code
    now = labeling.codes
    wanted = np.where(decided_singly(labeling), now, wanted)
    changed = np.flatnonzero(wanted != now)
    edits = [Edit(EditKind.FACT, fact=replace(tree, title=title)), *new_classes]
    for code in np.unique(wanted[changed]).tolist():
        kind = EditKind.CLEAR if code == UNLABELED else EditKind.LABEL
        edits.append(Edit(kind, changed[wanted[changed] == code], code, fact=ByGate()))
    # A class goes with its last gate, unless a row still has it.
    unused = {gate.code for gate in before.gates} - {gate.code for gate in tree.gates} - {UNLABELED}
    if unused:
        unused -= {*present_codes(wanted).tolist(), *present_codes(labeling.current(labeling.in_file)).tolist()}
    return edits + [Edit(EditKind.DROP_CLASS, code=code) for code in sorted(unused)]


def _with_classes(labeling: Labeling, tree: GateTree) -> tuple[GateTree, list[Edit]]:
    """Each innermost gate with the class of its name, and the edits that add those that are missing."""
    added: dict[str, int] = {}
    gates = []
    for gate in tree.gates:
        code = UNLABELED if tree.children(gate.number) else labeling.code_of(gate.name)
        if code is None:
            code = added.setdefault(gate.name, len(labeling.names) + len(added))
        gates.append(replace(gate, code=code))
    edits = [Edit(EditKind.ADD_CLASS, code=code, name=name) for name, code in added.items()]
    return replace(tree, gates=tuple(gates)), edits
