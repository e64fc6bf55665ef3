"""The open project's gates: what each holds, and the edits that change them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from ....engine.base.arrays import UNLABELED, Floats, Ints, Mask
from ....engine.labeling.edits import Edit, EditKind
from ....engine.labeling.gates import Gate, GateAxis, GateTree, decided_singly, gate_tree, gating_edits
from ...session import Session
from .axes import ChannelAxis
from .outlines import GateOutline
from .placing import Placing


class Gating:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._placing = cast(Placing | None, session.source.for_view)

    @property
    def placing(self) -> Placing:
        prepared = self._session.source.prepared
        if self._placing is None or self._placing.prepared is not prepared:
            self._placing = Placing(self._session.dataset, prepared)
        return self._placing

    @property
    def tree(self) -> GateTree:
        return gate_tree(self._session.labeling)

    def members(self, tree: GateTree | None = None) -> dict[int, Ints]:
        return self.placing.members(tree or self.tree)

    def share(self, gate: Gate, among: Mask) -> str:
        """Of its parent's rows `among` those."""
        inside, of_parent = (np.count_nonzero(among[self.members()[number]]) for number in (gate.number, gate.parent))
        return f"{inside / of_parent:.1%}" if of_parent else "–"

    def outlines(self, parent: int, axes: Sequence[ChannelAxis], among: Mask) -> list[GateOutline]:
        """The gates within `parent` that were drawn on these axes, either way round."""
        found, names = [], [axis.scale.name for axis in axes]
        for gate in self.tree.children(parent):
            own = [axis.name for axis in gate.axes]
            if sorted(own) == sorted(names):
                order, corners = (0, 1) if own == names else (1, 0), np.array(gate.corners)
                sides = [
                    gate.axes[n].on_scale_of(axis.scale, corners[:, n]) for n, axis in zip(order, axes, strict=True)
                ]
                found.append(GateOutline(gate.number, np.column_stack(sides), f"{gate.name} {self.share(gate, among)}"))
        return found

    def add(self, name: str, parent: int, axes: Sequence[ChannelAxis], shapes: Sequence[Floats]) -> None:
        tree, code = self.tree, self._session.labeling.code_of(name)
        name = name.strip() if code is None else self._session.labeling.names[code]
        first = 1 + max((gate.number for gate in tree.gates), default=0)
        numbers = range(first, first + len(shapes))
        for number, corners in zip(numbers, shapes, strict=True):
            tree = tree.with_gate(Gate(number, parent, name, *_geometry(axes, corners)))
        inside = np.zeros(self._session.dataset.n_rows, dtype=bool)
        for number in numbers:
            inside[self.members(tree)[number]] = True
        self._commit(tree, f"Draw the gate “{name}”")
        labeling = self._session.labeling
        if kept := np.count_nonzero(inside & decided_singly(labeling) & (labeling.codes != labeling.code_of(name))):
            rows = self._session.dataset.nouns.counted(int(kept))
            cure = "To change those, show their class and draw there."
            self._session.tell(f"The gate leaves {rows} as you or your file labeled them. {cure}")

    def move(self, number: int, axes: Sequence[ChannelAxis], corners: Floats) -> None:
        gate, (scales, points) = self.tree[number], _geometry(axes, corners)
        self._commit(self.tree.with_gate(replace(gate, axes=scales, corners=points)), f"Move the gate “{gate.name}”")

    def rename(self, number: int, name: str) -> None:
        """The only gate of a class renames the class, which so keeps its color and its place in earlier runs."""
        tree, name, labeling = self.tree, name.strip(), self._session.labeling
        gate, is_alone = tree[number], sum(one.code == tree[number].code for one in tree.gates) == 1
        if name in ("", gate.name):
            return
        if gate.code != UNLABELED and is_alone and labeling.code_of(name) in (None, gate.code):
            self._session.edit([Edit(EditKind.RENAME_CLASS, code=gate.code, name=name)])
        else:
            self._commit(tree.with_gate(replace(gate, name=name)), f"Rename the gate “{gate.name}” to “{name}”")

    def delete(self, number: int) -> None:
        within = " and those within it" * bool(self.tree.children(number))
        self._commit(self.tree.without(number), f"Delete the gate “{self.tree[number].name}”{within}")

    def _commit(self, tree: GateTree, title: str) -> None:
        self._session.edit(gating_edits(self._session.labeling, tree, self.members(tree), title))


def _geometry(
    axes: Sequence[ChannelAxis], corners: Floats
) -> tuple[tuple[GateAxis, GateAxis], tuple[tuple[float, float], ...]]:
    return (axes[0].scale, axes[1].scale), tuple((x, y) for x, y in corners.tolist())
