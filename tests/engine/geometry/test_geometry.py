"""Neighbors, density links and the neighborhood graph, against brute force on rows with ties and duplicates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from fewlabel.engine.base.problems import Cancel, Stopped
from fewlabel.engine.geometry import density, neighborhood, neighbors
from fewlabel.engine.geometry.density import density_links
from fewlabel.engine.geometry.neighborhood import relative_neighbors
from fewlabel.engine.geometry.neighbors import Index, nearest, neighbor_graph
from fewlabel.engine.prepare.scaling import Scaler

from plain import geometry_of


@st.composite
def grids(draw, most_rows=60):
    """Whole numbers from a small range, so that distances tie and rows repeat."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    shape = draw(st.integers(2, most_rows)), draw(st.integers(1, 5))
    return rng.integers(0, draw(st.sampled_from([1, 2, 4, 12])), shape).astype(float)


def cloud(rows, columns=6, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)


@given(grids(most_rows=400), st.integers(1, 12))
def test_nearest_equals_brute_force(X, k):
    queries, references = X[::3] + 0.25, X
    distances, indices = nearest(queries, references, k)
    truth = cdist(queries, references)
    np.testing.assert_allclose(distances, np.sort(truth)[:, :k], rtol=1e-6)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, axis=1), rtol=1e-6)
    assert all(len(set(row)) == len(row) for row in indices)


def test_nearest_ranks_close_rows_far_from_the_origin():
    points = cloud(500) + np.float32(5000)
    np.testing.assert_array_equal(nearest(points, points, 5)[1], cdist(points, points).argsort()[:, :5])


def test_nearest_takes_empty_sets():
    assert nearest(cloud(0), cloud(5), 3)[1].shape == (0, 3)
    assert nearest(cloud(5), cloud(0), 3)[1].shape == (5, 0)


@given(grids(), st.integers(1, 8))
def test_the_graph_leaves_out_the_row_itself_but_not_its_copies(X, k):
    distances, indices = neighbor_graph(X, k)
    assert (indices != np.arange(len(X))[:, None]).all()
    np.testing.assert_allclose(distances, np.sort(cdist(X, X))[:, 1 : k + 1], rtol=1e-6)


@pytest.fixture
def indexed(monkeypatch):
    monkeypatch.setattr(neighbors, "EXACT_ROWS", 100)
    monkeypatch.setattr(neighbors, "INDEX_QUERIES", 1)


@pytest.mark.usefixtures("indexed")
def test_the_index_is_repeatable_and_finds_most_neighbors():
    points = cloud(4000, columns=10)
    found = neighbor_graph(points, 5, seed=1)[1]
    np.testing.assert_array_equal(found, neighbor_graph(points, 5, seed=1)[1])
    recall = (found[:, :, None] == nearest(points, points, 6)[1][:, None, 1:]).any(axis=2).mean()
    assert 0.9 < recall < 1


@pytest.mark.usefixtures("indexed")
def test_many_copies_of_few_rows_are_searched_exactly_and_without_cells(monkeypatch):
    monkeypatch.delattr(Index, "_cells")
    points = cloud(12)[np.random.default_rng(0).geometric(0.4, 3000) % 12]
    queries = np.vstack([cloud(12), cloud(50, seed=1)])
    distances, indices = Index(points).search(queries, 6)
    np.testing.assert_array_equal(distances, nearest(queries, points, 6)[0])
    np.testing.assert_array_equal(points[indices], points[nearest(queries, points, 6)[1]])


@pytest.mark.usefixtures("indexed")
def test_the_index_fills_every_place_when_its_cells_hold_too_few():
    points = cloud(300)
    np.testing.assert_array_equal(Index(points).search(points, 250)[1], nearest(points, points, 250)[1])


def check_links(X, share):
    links = density_links(geometry_of(X, "none"), share)
    apart, pairs = cdist(X, X), pdist(X)
    cutoff = max(np.quantile(pairs, share), pairs[pairs > 0].min()) if pairs.any() else 1
    counts = (apart < cutoff - 1e-9).sum(axis=1) - 1
    assert links.cutoff == pytest.approx(cutoff, rel=1e-5)
    np.testing.assert_array_equal(links.density, counts)
    for row, link in enumerate(links.next):
        denser = [other for other in range(len(X)) if (counts[other], -other) > (counts[row], -row)]
        if denser:
            assert link in denser
            assert apart[row, link] == pytest.approx(apart[row, denser].min())
        else:
            assert link == row


@given(grids(), st.sampled_from([0.02, 0.1, 0.5]))
def test_density_links_equal_brute_force(X, share):
    check_links(X, share)


@pytest.mark.parametrize("by_graph", [False, True])
@given(X=grids(), share=st.sampled_from([0.02, 0.3]))
def test_density_links_of_large_tables_equal_brute_force(by_graph, X, share):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(density, "_from_matrix", density._from_search)
        patch.setattr(density, "EXACT_ROWS", 0 if by_graph else 1000)
        check_links(X, share)


def edges_by_definition(X, batch, members):
    apart = cdist(X, X, "sqeuclidean")
    return {
        (i, j)
        for i in batch
        for j in members
        if i != j and not any(max(apart[i, m], apart[j, m]) < apart[i, j] for m in members)
    }


def edges_found(X, batch, members):
    edges = relative_neighbors(geometry_of(X, "none"), batch, np.setdiff1d(members, batch))
    np.testing.assert_allclose(edges.length, np.linalg.norm(X[batch[edges.source]] - X[edges.target], axis=1), 1e-5)
    return set(zip(batch[edges.source], edges.target, strict=True))


@given(grids(most_rows=45))
def test_the_neighborhood_graph_equals_brute_force(X):
    members = np.random.default_rng(0).permutation(len(X))[: max(2, len(X) - 5)]
    assert edges_found(X, members[::2], members) == edges_by_definition(X, members[::2], members)


@given(grids(most_rows=45))
def test_on_large_tables_the_edges_among_the_nearest_rows_are_exact(X):
    members = np.arange(len(X))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighborhood, "SMALL_TABLE", 0)
        found = edges_found(X, members[::2], members)
    truth, apart = edges_by_definition(X, members[::2], members), cdist(X, X)
    near = {(i, j) for i, j in truth if (apart[i] <= apart[i, j]).sum() <= neighborhood.CANDIDATES + 1}
    assert near <= found <= truth


def test_a_stopped_job_leaves_nothing_in_the_cache():
    geometry, cancel = geometry_of(cloud(50)), Cancel()
    cancel.set()
    with pytest.raises(Stopped):
        density_links(geometry, 0.02, cancel)
    links = density_links(geometry, 0.02)
    np.testing.assert_array_equal(links.next, density_links(geometry_of(cloud(50)), 0.02).next)
    assert density_links(geometry, 0.02) is links


@pytest.mark.parametrize(("unit", "offset"), [(1e-12, 0), (1e-200, 0), (1e200, 0), (1e-7, 1)])
def test_scaling_keeps_the_signal_of_any_unit(unit, offset):
    values = np.array([[1.0], [2.0], [6.0], [np.nan]])
    X = values * unit + offset
    expected = (np.array([1, 2, 6, 2]) - 3) / np.std([1, 2, 6])
    np.testing.assert_allclose(Scaler.fit(X, "standard").transform(X)[:, 0], expected, rtol=1e-5)


def test_constant_and_empty_columns_gain_no_signal():
    X = np.array([[0.3, np.nan, 0], [0.1 + 0.2, np.nan, 0], [0.3, np.inf, 0]])
    assert not geometry_of(X).points.any()


def test_the_cells_find_most_neighbors_and_only_true_distances():
    points = np.random.default_rng(0).normal(size=(6000, 6)).astype(np.float32)
    distances, found = Index(points, exact_rows=1000).search(points, 8)
    exact = nearest(points, points, 8)[1]
    assert 0.95 < (found[:, :, None] == exact[:, None]).any(axis=2).mean() < 1
    assert (np.diff(np.sort(found, axis=1), axis=1) > 0).all()
    np.testing.assert_allclose(distances, np.linalg.norm(points[found] - points[:, None], axis=2), atol=1e-5)
