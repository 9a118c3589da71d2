import numpy as np

from dense_armor_ros.inspection.template import CellDescription, Template


def test_leaving_a_picture_out_equals_never_having_had_it():
    pictures = list(np.random.default_rng(0).integers(0, 256, (6, 48, 64, 3), np.uint8))
    first = CellDescription.of(pictures[0])
    left_out, never = Template.of(pictures).without(first), Template.of(pictures[1:])
    np.testing.assert_allclose(left_out.inputs(first), never.inputs(first), rtol=1e-2, atol=1e-2)
