"""Nav2 maps: a YAML file and its image, read by the rules of nav2_map_server."""

import warnings
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from rl_robot import values
from rl_robot.errors import MalformedMessage, UserError, blaming, nearest
from rl_robot.files import read_yaml
from rl_robot.worlds.floor import MAX_PIXELS, Floor

_SAVER_UNKNOWN = 205  # The grey in which the map saver paints unknown space.
_RAW_UNKNOWN = 255  # -1 as a byte.
_OPAQUE = 255

_KEYS: dict[str, values.Parser] = {
    "image": values.path,
    "resolution": values.Number(0.001, 100),
    "origin": values.Numbers("X,Y,YAW"),
    "negate": values.flag,
    "occupied_thresh": values.Number(0, 1),
    "free_thresh": values.Number(0, 1),
    "mode": values.OneOf(("trinary", "scale", "raw")),
}


def read_nav2_map(path: Path) -> Floor:
    keys = _read_keys(path)
    grey, alpha = _read_image(_find_image(path, keys["image"]))
    free = _free_greys(grey, keys)[grey] & (alpha == _OPAQUE)
    return Floor(free, keys["resolution"], keys["origin"])


def read_keepout_mask(path: Path) -> Floor:
    """The pixels that are not free are the keep-out zones."""
    keys = _read_keys(path)
    grey, alpha = _read_image(_find_image(path, keys["image"]))
    occupancy = _compute_mask_occupancy(keys)[grey]
    if keys["mode"] != "raw":  # The map server reads no alpha in raw mode.
        # It also makes a partly transparent pixel unknown, which would lose a painted zone.
        occupancy = np.where(alpha > 0, occupancy, -1)
    with blaming(str(path)):
        return Floor(~find_keepout_pixels(occupancy), keys["resolution"], keys["origin"])


def find_keepout_pixels(occupancy: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Those to which Nav2's KeepoutFilter gives a cost. It skips unknown (negative) values."""
    is_zone = occupancy > 0
    if not is_zone.any() and (occupancy < 0).any() and (occupancy == 0).any():
        raise MalformedMessage(
            "the keep-out mask has free and unknown pixels but no zone, and unknown pixels "
            "forbid nothing; paint each zone as occupied, which is usually opaque black"
        )
    return is_zone


def _compute_mask_occupancy(keys: dict[str, Any]) -> NDArray[np.int8]:
    """For each of the 256 greys: 1 for a zone, 0 for free, or -1 for unknown.

    Of the greys that the map server makes unknown, only those that conventionally mean unknown
    are so here. Any other was painted, and is a zone.
    """
    level = np.arange(256)
    is_unknown = level == _SAVER_UNKNOWN
    if keys["mode"] == "raw":
        return np.where(is_unknown | (level == _RAW_UNKNOWN), -1, level > 0).astype(np.int8)
    occupancy = (level if keys["negate"] else 255 - level) / 255
    low, high = keys["free_thresh"], keys["occupied_thresh"]
    if keys["mode"] == "scale":  # The thresholds map to 0 and 100, and the result is rounded.
        is_zone, is_unknown = 100 * (occupancy - low) >= 0.5 * (high - low), np.zeros(256, np.bool_)
    else:
        is_zone = occupancy > low
    return np.select([occupancy >= high, is_zone & is_unknown], [1, -1], is_zone).astype(np.int8)


def _read_keys(path: Path) -> dict[str, Any]:
    given = read_yaml(path)
    # Nav2 ignores keys that it does not know, so only a likely misspelling is an error.
    for key in sorted(given.keys() - _KEYS.keys()):
        if meant := nearest(key, _KEYS.keys() - given.keys()):
            raise UserError(f"{path}: unknown key '{key}'; did you mean '{meant}'?")
    given.setdefault("mode", "trinary")
    if missing := [key for key in _KEYS if key not in given]:
        raise UserError(f"{path} is not a whole Nav2 map: it lacks {', '.join(missing)}")
    keys = {key: values.parse(f"{path}: {key}", given[key], _KEYS[key]) for key in _KEYS}
    if keys["free_thresh"] > keys["occupied_thresh"]:
        raise UserError(f"{path}: free_thresh must not be above occupied_thresh")
    return keys


def _find_image(yaml_path: Path, named: str) -> Path:
    # Published maps often name the image by its path on the author's machine.
    places = yaml_path.parent / named, yaml_path.parent / PureWindowsPath(named).name
    for place in places:
        if place.is_file():
            return place
    raise UserError(f"{yaml_path}: its image {places[0]} is missing")


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Grey and alpha, from 0 to 255. An opaque image's alpha is a single value."""
    too_large = UserError(f"{path} has more than the limit of {MAX_PIXELS:,} pixels")
    # Pillow would hand PostScript to Ghostscript, and a map must never run code.
    formats = ["PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF", "WEBP", "TGA"]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(path, formats=formats) as image:
                if image.width * image.height <= MAX_PIXELS:
                    return _split_channels(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise UserError(f"{path} is truncated, damaged or not an image ({error})") from None
    raise too_large


def _split_channels(image: Image.Image) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    if image.mode.startswith("I"):  # 16 bits deep, which `convert` would clip instead of scale.
        deep = np.asarray(image)
        is_opaque = deep != image.info.get("transparency", -1)
        return (deep >> 8).astype(np.uint8), is_opaque * np.uint8(_OPAQUE)
    if not image.has_transparency_data:
        return np.asarray(image.convert("L")), np.full((1, 1), _OPAQUE, np.uint8)
    image = image.convert("RGBA")
    return np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))


def _free_greys(grey: NDArray[np.uint8], keys: dict[str, Any]) -> NDArray[np.bool_]:
    """For each of the 256 greys, whether the robot may drive on it."""
    level = np.arange(256)
    if keys["mode"] == "raw":
        occupancy = level / 100  # Above 100 is unknown.
    else:
        occupancy = (level if keys["negate"] else 255 - level) / 255
    free = (occupancy <= keys["free_thresh"]) & (occupancy < keys["occupied_thresh"])
    if keys["mode"] != "raw" and not keys["negate"] and _is_from_the_saver(grey):
        # The saver long wrote free_thresh 0.25, under which its unknown grey would be free.
        free &= level > _SAVER_UNKNOWN
    return free


def _is_from_the_saver(grey: NDArray[np.uint8]) -> bool:
    """Whether 205 stands out from nearby greys, as it does even after touching up."""
    counts = Image.fromarray(grey).histogram()
    return counts[_SAVER_UNKNOWN] > max(counts[190:_SAVER_UNKNOWN] + counts[206:220])


def write_nav2_map(floor: Floor, path: Path) -> None:
    """Write a YAML file and a PNG beside it. All that is not free is drawn as wall."""
    Image.fromarray(floor.free).save(path.with_suffix(".png"))
    keys = {
        "image": path.with_suffix(".png").name,
        "resolution": floor.resolution,
        "origin": list(floor.origin),
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    path.write_text(yaml.safe_dump(keys), encoding="utf-8")
