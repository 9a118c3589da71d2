import numpy as np
import pytest

from dense_armor_ros.inspection.cell_features import cell_features
from dense_armor_ros.inspection.synthetic import with_defects


@pytest.mark.parametrize("shape", [(32, 32), (32, 256, 3), (200, 32)])
def test_made_up_defects_show_where_they_are_marked_in_pictures_of_any_shape(shape):
    rng = np.random.default_rng(0)
    picture = rng.integers(80, 160, shape, np.uint8)
    places = np.argwhere(np.ones(shape[:2]))[:, ::-1]
    shown = 0
    for _ in range(100):
        damaged, (mask,) = with_defects(picture, 1, places, rng)
        assert (damaged.shape, damaged.dtype, mask.shape) == (shape, np.uint8, shape[:2])
        shown += (damaged != picture)[mask > 0].any()
    assert shown >= 90


def test_a_thin_line_changes_its_own_cells_most():
    picture = np.random.default_rng(0).integers(115, 125, (64, 96), np.uint8)
    marked = picture.copy()
    marked[16:40, 59] = 60
    change = np.abs(cell_features(marked) - cell_features(picture)).sum(axis=2)
    assert change[2:5].argmax(axis=1).tolist() == [7, 7, 7]
