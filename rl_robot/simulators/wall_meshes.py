"""Walls as STL meshes. A laser map has thousands of boxes, which Gazebo takes minutes to load."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rl_robot.simulators.walls import Box

_TILE = 8.0  # m. With a mesh for each tile, the laser need not draw the whole building.
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
# Corners 0 to 3 are on the floor and 4 to 7 above them. Seen from outside, each runs anticlockwise.
_QUADS = np.array([(0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7), (4, 5, 6, 7)])
_TRIANGLES = _QUADS[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)
_NORMALS = np.repeat([(0, -1, 0), (1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, 0, 1)], 2, axis=0)
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_HEADER = bytes(80)


def wall_meshes(boxes: list[Box], height: float) -> Iterator[bytes]:
    tiles = defaultdict(list)
    for box in boxes:
        tiles[box.centre.real // _TILE, box.centre.imag // _TILE].append(box)
    return (_stl(tile, height) for tile in tiles.values())


def _stl(boxes: list[Box], height: float) -> bytes:
    centres, sizes = np.array(boxes).T[:, :, None]
    corners = np.zeros((len(boxes), 8, 3))
    corners[..., 0] = np.tile(centres.real + sizes.real * _CORNERS.real, 2)
    corners[..., 1] = np.tile(centres.imag + sizes.imag * _CORNERS.imag, 2)
    corners[:, 4:, 2] = height
    facets = np.zeros((len(boxes), len(_TRIANGLES)), _FACET)
    facets["normal"], facets["corners"] = _NORMALS, corners[:, _TRIANGLES]
    return _HEADER + facets.size.to_bytes(4, "little") + facets.tobytes()
