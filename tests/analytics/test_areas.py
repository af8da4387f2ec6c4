import numpy as np
import pytest
from matplotlib.path import Path
from scipy.spatial import Delaunay, KDTree
from scipy.spatial.distance import pdist, squareform
from skbio.stats.ordination import pcoa

from isophone.analytics.languages.areas import areas_of, as_colours, first_dimensions


def test_each_area_is_nearest_to_its_place_and_neighbours_are_delaunays():
    rng = np.random.default_rng(0)
    places, probes = rng.random((25, 2)), rng.uniform(0.3, 0.7, (200, 2))
    areas = areas_of(places)
    for probe, nearest in zip(probes, KDTree(places).query(probes)[1], strict=True):
        assert Path(areas.cells[nearest]).contains_point(probe)
    sides = {(a, b) for triangle in Delaunay(places).simplices for a in triangle for b in triangle}
    assert len(places) < len(areas.borders) and set(areas.borders) <= sides


def test_villages_along_a_river_are_neighbours_in_turn():
    assert sorted(areas_of(np.array([(0.0, 0), (1, 0), (3, 0)])).borders) == [(0, 1), (1, 2)]


def test_the_dimensions_are_those_of_principal_coordinates():
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(12, 6)), "cosine"))
    expected = pcoa(np.sqrt(2 * distances), dimensions=3).samples.to_numpy()
    points = first_dimensions(distances)
    assert pdist(points) == pytest.approx(pdist(expected))
    assert 0 <= as_colours(points).min() < as_colours(points).max() <= 1
