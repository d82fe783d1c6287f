"""Driving a public building's route on real rclpy, from a policy trained on its map."""

from pathlib import Path

from rl_robot import load_world, train
from support.maps import route_settings
from support.rig import Rig
from support.scenarios import NOISE

BWI = "bwi-gdc-3ne-real"


def drive_route(folder, trips, noisy):
    task = route_settings(BWI) | {"clearance": 0.06 if noisy else 0.03}
    train(**task, out=Path(folder, "policy"))
    settings = task | {"base": "sim", "policy": Path(folder, "policy"), "episodes": trips}
    settings |= {"max_speed": 0.5, "learn": False}
    if noisy:
        settings |= NOISE | {"pose_source": "amcl"}
    with Rig(folder, settings) as rig:
        rig.start()
        result = rig.finish(timeout=120 * trips)
        outcomes = [outcome for outcome in rig.logged_outcomes() if not outcome.get("aborted")]
    neighbour = load_world(**task).cells.neighbour
    shut = sum(o["next_state"] != neighbour[o["state"], o["action"]] for o in outcomes)
    arrivals = sum("terminated" in outcome for outcome in outcomes)
    return result | {"arrivals": arrivals, "moves_found_shut": int(shut)}
