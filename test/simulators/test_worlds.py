from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import ndimage

from rl_robot import Settings
from rl_robot.robot.pose import Pose
from rl_robot.simulators.canvas import Canvas
from rl_robot.simulators.scene import Scene
from rl_robot.simulators.sdf import write_world
from rl_robot.simulators.walls import wall_boxes
from rl_robot.worlds.floor import Floor
from rl_robot.worlds.plans import real_floor


def speckled(seed, solid_share):
    free = np.random.default_rng(seed).random((30, 45)) > solid_share
    return Floor(free, 0.1, (-3.0, 2.0, 0.7))


@pytest.mark.parametrize("solid_share", [0, 0.1, 0.5, 0.95])
def test_boxes_cover_every_wall_face_and_no_free_floor(solid_share):
    floor = speckled(1, solid_share)
    free = np.pad(floor.free, 1)
    rows, columns = np.indices(free.shape)
    centres = (columns - 0.5 + 1j * (len(floor.free) - rows + 0.5)) * floor.resolution
    covered = np.zeros_like(free)
    for centre, size in wall_boxes(floor):
        off = centres - centre
        covered |= (abs(off.real) < size.real / 2) & (abs(off.imag) < size.imag / 2)
    assert not (covered & free).any()
    assert (covered | free)[ndimage.binary_dilation(free)].all()


def test_the_maze_is_its_three_walls_and_four_sides():
    assert len(wall_boxes(real_floor(Settings(world="maze")))) == 7


def test_many_walls_become_meshes_in_a_folder_of_any_name():
    folder, floor = Path("R&D <1>"), speckled(2, 0.3)
    folder.mkdir()
    world = ElementTree.parse(write_world(folder, Scene(floor, Pose(0j, 0), None), Settings()))
    meshes = [Path(uri.text) for uri in world.findall(".//collision//uri")]
    assert {mesh.parent for mesh in meshes} == {folder.absolute()}
    triangles = sum(int.from_bytes(mesh.read_bytes()[80:84], "little") for mesh in meshes)
    assert triangles == 10 * len(wall_boxes(floor))


def test_a_turned_floor_lies_square_and_whole_on_the_canvas():
    floor = speckled(3, 0.1)
    canvas = Canvas(floor)
    corners = [Pose.of(*floor.to_map(pixel), 0.7) for pixel in ((-1, 15), (46, 15))]
    left, right = map(canvas.from_map, corners)
    assert (*left, *right) == pytest.approx((5.54j, 0, 11.08 + 5.54j, 0), abs=1e-9)
    assert canvas.to_map(right) == pytest.approx(corners[1])
