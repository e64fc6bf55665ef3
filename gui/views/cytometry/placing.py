"""Where the events lie on the axes, and which of them each gate holds. On a million, each is worth keeping."""

from functools import lru_cache, partial

from ....engine.base.arrays import Floats, Ints
from ....engine.data.dataset import Dataset
from ....engine.labeling.gates import ROOT, GateAxis, GateTree, gate_tree
from ....engine.prepare.prepared import Prepared
from ....engine.project.project import Project
from .axes import ChannelAxis, axis_names, axis_of, first_axes, places_on, scale_of

# Memory limit: each takes 8 bytes an event.
KEPT_AXES = 6


class Placing:
    """For one preparation of a dataset. `axis` gives the `ChannelAxis` of a name."""

    def __init__(self, dataset: Dataset, prepared: Prepared) -> None:
        self._dataset, self.prepared = dataset, prepared
        places = self._places = lru_cache(KEPT_AXES)(partial(places_on, dataset=dataset, prepared=prepared))

        @lru_cache(KEPT_AXES)
        def axis(name: str) -> ChannelAxis:
            scale = scale_of(name, dataset, prepared)
            return axis_of(scale, places(name, scale.cofactor, scale.corrected), dataset, prepared)

        self.axis = axis
        self._shapes: dict[int, object] = {}
        self._members: dict[int, Ints] = {}

    def members(self, tree: GateTree) -> dict[int, Ints]:
        # A gate holds the same rows for as long as its outline and those of its parents stay.
        shapes: dict[int, object] = {ROOT: None}
        for gate in tree.gates:
            shapes[gate.number] = gate.axes, gate.corners, shapes[gate.parent]
        known = {number: self._members[number] for number in shapes if self._shapes.get(number, ()) == shapes[number]}
        self._shapes, self._members = shapes, tree.members(self._places_on, self._dataset.n_rows, known)
        return self._members

    def opening_axes(self, tree: GateTree) -> list[str]:
        """Those of the first gate, as far as the data still has them."""
        names, usual = axis_names(self._dataset, self.prepared), first_axes(self._dataset, self.prepared)
        for gate in tree.children(ROOT)[:1]:
            return [axis.name if axis.name in names else other for axis, other in zip(gate.axes, usual, strict=True)]
        return usual

    def _places_on(self, axis: GateAxis) -> Floats:
        return self._places(axis.name, axis.cofactor, axis.corrected)


def placed_ahead(project: Project, prepared: Prepared) -> Placing:
    """With what the view shows first."""
    placing, tree = Placing(project.dataset, prepared), gate_tree(project.labeling())
    placing.members(tree)
    for name in placing.opening_axes(tree):
        placing.axis(name)
    return placing
