"""Maps for tests: drawn here, or from the folder of public maps beside the project."""

import csv
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
PUBLIC_MAPS = SHARED / "maps"


def public_routes():
    """The rows of routes.tsv by map name; none where the folder is absent."""
    if not PUBLIC_MAPS.is_dir():
        return {}
    with (PUBLIC_MAPS / "routes.tsv").open() as file:
        return {row["map"].split("/")[0]: row for row in csv.DictReader(file, delimiter="\t")}


def route_settings(name):
    row = public_routes()[name]
    ends = {key: row[key] for key in ("start", "goal", "robot_radius")}
    return {"world": str(PUBLIC_MAPS / row["map"]), **ends}


def write_grid(*rows, name="grid.txt"):
    path = Path(name).absolute()
    path.write_text("\n".join(rows) + "\n")
    return str(path)


def write_changes(*changes):
    path = Path("changes.yaml").absolute()
    path.write_text(yaml.safe_dump({"changes": list(changes)}))
    return str(path)


def write_map(image, name="map", suffix=".png", **keys):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(f"{name}{suffix}")
    usual = {
        "image": f"{name}{suffix}",
        "resolution": 0.05,
        "origin": [0.0, 0.0, 0.0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    path = Path(f"{name}.yaml").absolute()
    path.write_text(yaml.safe_dump(usual | keys))
    return path


def two_rooms(door_from, door_to):
    """4 m by 2 m, with a wall at x = 2 that is open between two heights in metres."""
    greys = np.full((40, 80), 254, np.uint8)
    greys[:, 39:41] = 0
    greys[40 - round(door_to * 20) : 40 - round(door_from * 20), 39:41] = 254
    return greys


def write_slow_corridor():
    """Settings of a floor whose shortest route, of 7 moves, is slower than the detour of 11."""
    world = write_grid("S......G", "###.###.", "###.....")
    return {"world": world, "changes": write_changes({"area": [4, 0, 6, 0], "slow": 6})}
