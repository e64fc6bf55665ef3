"""Quick ways to order rows and to find those within an outline, against the plain ones."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fewlabel.engine.base.arrays import stable_order
from fewlabel.engine.geometry.polygons import rows_inside


@given(arrays(np.float32, st.integers(0, 40), elements=st.floats(width=32) | st.sampled_from([0.0, -0.0, 1.0])))
def test_the_order_is_that_of_a_stable_sort(values):
    for signed in (values, -values):
        assert stable_order(signed).tolist() == np.argsort(signed, kind="stable").tolist()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=80))
def test_a_point_is_inside_if_a_ray_from_it_crosses_an_odd_number_of_edges(corners):
    # At the corners' own heights too, and never on an edge.
    points = [(x + np.pi / 10, y / 2) for x in range(-1, 7) for y in range(-1, 14)]

    def crossings(x, y):
        edges = zip(corners, [*corners[1:], corners[0]], strict=True)
        return sum((y1 > y) != (y2 > y) and x < x1 + (y - y1) * (x2 - x1) / (y2 - y1) for (x1, y1), (x2, y2) in edges)

    expected = [row for row, point in enumerate(points) if crossings(*point) % 2]
    assert rows_inside(np.array(points), np.array(corners, dtype=float)).tolist() == expected
