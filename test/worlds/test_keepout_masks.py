"""Which pixels of a keep-out mask are zones."""

import io
import math

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from rl_robot import Settings, UserError, solve
from rl_robot.worlds.floor import Floor
from rl_robot.worlds.plans import mapped_floor
from support.maps import write_map


def read_zones(image, **keys):
    """For each pixel of a one-row mask, whether it removes the floor under it."""
    image = Image.fromarray(np.array([image], np.uint8)) if isinstance(image, list) else image
    world = write_map(np.full((1, image.width), 254, np.uint8))
    settings = Settings().updated({"world": world, "keepout": write_map(image, "mask", **keys)})
    return (~mapped_floor(settings).free[0]).astype(int).tolist()


def test_a_route_goes_round_the_zone_of_a_mask_with_a_transparent_background():
    rgba = np.zeros((3, 5, 4), np.uint8)
    rgba[1:, 2, 3] = 255  # Column 2, but for the top row.
    room = write_map(np.full((3, 5), 254, np.uint8), resolution=0.5)
    mask = write_map(rgba, "mask", resolution=0.5)
    solved = solve(room, keepout=mask, start="0.25,0.25", goal="2.25,0.25")
    assert solved.optimal_steps == 2 + 4 + 2


@pytest.mark.parametrize("mode", ["trinary", "scale"])
@pytest.mark.parametrize(
    ("pixel_format", "suffix"), [("LA", ".png"), ("RGBA", ".png"), ("RGBA", ".tiff")]
)
def test_any_visible_paint_is_a_zone_and_full_transparency_is_not(mode, pixel_format, suffix):
    pixels = [(0, 0), (255, 0), (0, 255), (0, 128), (0, 1), (255, 128), (255, 255)]
    image = Image.fromarray(np.array([pixels], np.uint8)).convert(pixel_format)
    assert read_zones(image, mode=mode, suffix=suffix) == [0, 0, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("suffix", "transparency"), [(".png", 0), (".gif", 0), (".png", b"\x00\x80\xff")]
)
def test_a_transparent_palette_entry_is_no_zone(suffix, transparency):
    image = Image.frombytes("P", (3, 1), bytes([0, 1, 2]))
    image.putpalette([0, 0, 0, 9, 9, 9, 255, 255, 255])
    image.info["transparency"] = transparency
    assert read_zones(image, suffix=suffix) == [0, 1, 0]


def test_a_transparent_grey_of_sixteen_bits_is_no_zone():
    mask = write_map(np.array([[1000, 0, 65535]], np.uint16), "mask")
    # Pillow 10.1 reads this chunk, but does not write it for 16 bits.
    chunk, png = io.BytesIO(), mask.with_suffix(".png").read_bytes()
    PngImagePlugin.putchunk(chunk, b"tRNS", (1000).to_bytes(2))
    header_end = 8 + 25  # The signature, and IHDR.
    mask.with_suffix(".png").write_bytes(png[:header_end] + chunk.getvalue() + png[header_end:])
    world = write_map(np.full((1, 3), 254, np.uint8))
    settings = Settings().updated({"world": world, "keepout": mask})
    assert mapped_floor(settings).free[0].tolist() == [True, False, True]


# Pixels, YAML keys, and the values that nav2_map_server's map_io.cpp computes from them.
SERVED_MASKS = {
    "trinary": ([0, 205, 254], {}, [100, -1, 0]),
    "negated": ([255, 205, 0], {"negate": 1}, [100, 100, 0]),
    "transparent": ([(0, 255), (0, 0), (255, 255)], {}, [100, -1, 0]),
    "scale": ([0, 128, 205, 254], {"mode": "scale"}, [100, 67, 0, 0]),
    "full scale": (
        [0, 205, 253, 254, 255],
        {"mode": "scale", "free_thresh": 0, "occupied_thresh": 1},
        [100, 20, 1, 0, 0],
    ),
    "raw": ([0, 1, 19, 100, 205, 255], {"mode": "raw"}, [0, 1, 19, 100, -1, -1]),
    "raw with alpha": ([(0, 0), (100, 0), (255, 0)], {"mode": "raw"}, [0, 100, -1]),
}


@pytest.mark.parametrize(("pixels", "keys", "values"), SERVED_MASKS.values(), ids=SERVED_MASKS)
def test_a_file_and_its_topic_give_the_same_zones(mock_ros, pixels, keys, values):
    message = mock_ros.load("nav_msgs.msg").OccupancyGrid(data=values)
    message.info.height, message.info.width, message.info.resolution = 1, len(values), 0.05
    from_topic = mock_ros.load("rl_robot.ros.map_topics").floor_of(message, is_mask=True)
    expected = [int(value > 0) for value in values]  # KeepoutFilter gives these a cost.
    assert read_zones(pixels, **keys) == (~from_topic.free[0]).tolist() == expected


@pytest.mark.parametrize(
    ("pixels", "keys"),
    [
        ([128, 205, 254], {}),
        ([(0, 200, 0), (205, 205, 205), (255, 255, 255)], {}),
        ([180, 255, 0], {"mode": "raw"}),
    ],
)
def test_paint_that_the_map_server_makes_unknown_is_still_a_zone(pixels, keys):
    assert read_zones(pixels, **keys) == [1, 0, 0]


@pytest.mark.parametrize(
    ("pixels", "keys"),
    [([205, 254], {}), ([(255, 0), (255, 255)], {}), ([255, 0], {"mode": "raw"})],
)
def test_a_mask_drawn_only_in_unknown_is_refused(pixels, keys):
    with pytest.raises(UserError, match=r"mask\.yaml: .* unknown pixels but no zone"):
        read_zones(pixels, **keys)


@pytest.mark.parametrize("pixel", [254, 205, (0, 0)])
def test_a_blank_mask_forbids_nothing(pixel):
    assert read_zones([pixel, pixel]) == [0, 0]


@pytest.mark.timeout(10)
def test_a_very_coarse_mask_loads_quickly_and_covers_its_edges():
    floor = Floor(np.ones((100, 100), np.bool_), 0.01)
    mask = Floor(np.array([[False]]), 100.0, (0.305, 0.5, 0.0))
    expected = np.zeros((100, 100), np.bool_)
    expected[:50, 30:] = True
    assert np.array_equal(floor.covered_by(mask), expected)


def test_the_corner_of_a_coarse_rotated_mask_covers_the_pixel_that_it_enters():
    """The tip is at x = 2.5, 0.2 m into the middle row, and touches no corner of that pixel."""
    floor = Floor(np.ones((3, 5), np.bool_), 1.0)
    mask = Floor(np.array([[False]]), 100.0, (2.5, 1.8, math.pi / 4))
    assert floor.covered_by(mask).astype(int).tolist() == [
        [0, 1, 1, 1, 0],
        [0, 0, 1, 0, 0],
        [0, 0, 0, 0, 0],
    ]
