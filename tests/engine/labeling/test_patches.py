import numpy as np

from fewlabel.engine.data.layout import PixelGrid
from fewlabel.engine.labeling import patches

PICTURE = np.array([list(line) for line in ("aa..b.", "a...b.", ".ab...", "......", ".....a")])
GRID = PixelGrid(PICTURE.shape, np.nonzero(PICTURE != ""))
CLASSES = np.searchsorted([".", "a", "b"], PICTURE.ravel())


def test_regions_touch_and_have_one_class():
    regions = patches.largest_regions(GRID, np.flatnonzero(CLASSES), CLASSES, 9)
    assert [region.tolist() for region in regions] == [[0, 1, 6, 13], [4, 10], [29], [14]]
    assert [patches.place_in_words(GRID, region) for region in regions] == [
        "top left",
        "top right",
        "bottom right",
        "center",
    ]
    assert patches.largest_regions(GRID, np.flatnonzero(CLASSES > 5), CLASSES, 9) == []


def test_a_region_stays_within_reach_of_its_seed():
    assert patches.region_around(GRID, 0, CLASSES == 1, radius=1).tolist() == [0, 1, 6]
    assert patches.region_around(GRID, 13, CLASSES == 1, radius=9).tolist() == [13, 0, 1, 6]
    assert patches.region_around(GRID, 23, CLASSES == 2, radius=9).tolist() == [23]


def test_a_crowd_of_unfamiliar_rows_comes_before_a_lone_outlier():
    points = np.array([[0.0], [-50], [10], [11], [12], [1]])
    clusters = patches.clusters_apart(points, np.array([1, 4, 3, 2]), np.array([0]), 2)
    assert [cluster.tolist() for cluster in clusters] == [[4, 3, 2], [1]]
    cores = patches.cores_around(points, np.array([0, 4]), np.arange(6), 2)
    assert [core.tolist() for core in cores] == [[0, 5], [4, 3]]


def test_the_rows_of_a_sample_touch_where_their_squares_do():
    lines, columns = np.nonzero(PICTURE != "")
    within = np.random.default_rng(0).integers(20, size=(2, len(lines)))
    sample = PixelGrid((100, 120), (20 * lines + within[0], 20 * columns + within[1]), step=20)
    regions = patches.largest_regions(sample, np.flatnonzero(CLASSES), CLASSES, 9)
    assert [region.tolist() for region in regions] == [[0, 1, 6, 13], [4, 10], [29], [14]]
    assert patches.region_around(sample, 13, CLASSES == 1, radius=100).tolist() == [13, 0, 1, 6]
