import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from rl_robot import UserError, load_world
from rl_robot.worlds.nav2_map import read_nav2_map
from support.maps import two_rooms, write_map

SAVED = np.array([[0, 205, 254]], np.uint8)


def free(image, **keys):
    return read_nav2_map(write_map(image, **keys)).free[0].tolist()


@pytest.mark.parametrize("suffix", [".pgm", ".png", ".bmp", ".tiff", ".gif"])
def test_every_image_type_reads_alike(suffix):
    assert free(SAVED, suffix=suffix) == [False, False, True]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_every_pixel_format_reads_alike(mode):
    assert free(Image.fromarray(SAVED).convert(mode)) == [False, False, True]


@pytest.mark.parametrize(("suffix", "kind"), [(".pgm", np.int32), (".png", np.uint16)])
def test_sixteen_bits_are_scaled_and_not_clipped(suffix, kind):
    assert free(SAVED.astype(kind) * 257, suffix=suffix) == [False, False, True]


def test_a_pgm_written_as_text():
    path = write_map(SAVED, suffix=".pgm")
    Path("map.pgm").write_text("P2\n# by hand\n3 1\n15\n0 8 15\n")
    assert read_nav2_map(path).free.tolist() == [[False, False, True]]


@pytest.mark.parametrize(
    ("greys", "keys", "expected"),
    [
        ([203, 204], {"free_thresh": 0.2}, [False, True]),  # 51/255 is just 0.2.
        ([0, 50, 254], {"negate": 1}, [True, False, False]),
        ([0, 254], {"negate": True}, [True, False]),
        ([0, 128, 254], {"mode": "scale"}, [False, False, True]),
        ([0, 19, 100, 255], {"mode": "raw", "negate": 1}, [True, True, False, False]),
        ([0, 205, 254], {"free_thresh": 0.25}, [False, False, True]),
        ([0, 205, 205, 200, 230], {"free_thresh": 0.25}, [False] * 4 + [True]),
        ([204, 205, 206], {"free_thresh": 0.25}, [True] * 3),  # A gradient, not the saver's grey.
    ],
)
def test_greys_by_mode_and_threshold(greys, keys, expected):
    assert free(np.array([greys], np.uint8), **keys) == expected


@pytest.mark.parametrize("mode", ["trinary", "scale"])
def test_any_transparency_is_unknown(mode):
    assert free(np.array([[[254, 255], [254, 254]]], np.uint8), mode=mode) == [True, False]


def test_the_origin_is_the_bottom_left_corner_and_has_a_yaw():
    greys = np.array([[254, 0], [0, 0], [0, 0]], np.uint8)
    floor = read_nav2_map(write_map(greys, resolution=1, origin=[10, 20, math.pi / 2]))
    assert floor.to_map((0.5, 0.5)) == pytest.approx((7.5, 20.5))
    assert floor.is_free((7.5, 20.5))
    assert not floor.is_free((9.5, 20.5))


@pytest.mark.parametrize("named", ["/home/author/maps/map.png", r"C:\maps\map.png"])
def test_an_image_path_from_another_machine_is_found_beside_the_yaml(named):
    path = write_map(SAVED)
    path.write_text(path.read_text().replace("map.png", named))
    assert read_nav2_map(path).free.tolist() == [[False, False, True]]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"resolution": 0}, "resolution must be a number from"),
        ({"origin": [0, 0]}, "origin must be the numbers X,Y,YAW"),
        ({"mode": "binary"}, "mode must be one of"),
        ({"mdoe": "raw"}, "did you mean 'mode'"),
        ({"free_thresh": 0.9}, "must not be above occupied_thresh"),
    ],
)
def test_bad_keys_are_named(keys, cause):
    with pytest.raises(UserError, match=cause):
        read_nav2_map(write_map(SAVED, **keys))


@pytest.mark.parametrize("suffix", [".pgm", ".png"])
def test_a_truncated_or_missing_image_is_named(suffix):
    noise = np.random.default_rng(0).integers(0, 255, (50, 50), np.uint8)
    path, image = write_map(noise, suffix=suffix), Path(f"map{suffix}")
    image.write_bytes(image.read_bytes()[:1000])
    with pytest.raises(UserError, match=f"map{suffix} is truncated"):
        read_nav2_map(path)
    image.unlink()
    with pytest.raises(UserError, match=f"map{suffix} is missing"):
        read_nav2_map(path)


@pytest.mark.parametrize("side", [10_001, 50_000])
def test_a_huge_image_is_refused_from_its_header(side):
    path = write_map(SAVED, suffix=".pgm")
    Path("map.pgm").write_text(f"P5\n{side} {side}\n255\n")
    with pytest.raises(UserError, match="limit of 100,000,000 pixels"):
        read_nav2_map(path)


@pytest.mark.parametrize(
    ("door", "goal", "cause"),
    [
        ((0.6, 1.4), None, "has no goal"),
        ((0.6, 1.4), "2,0.2", "in a wall"),
        ((0.6, 1.4), "-3,1", r"off the map, which spans x 0\.00 to 4\.00"),
        ((0.9, 1.2), "3,1", r"cut off from the start for a robot_radius of 0\.18"),
    ],
)
def test_a_bad_goal_is_refused_with_its_cause(door, goal, cause):
    with pytest.raises(UserError, match=cause):
        load_world(write_map(two_rooms(*door)), start="1,1", goal=goal)
