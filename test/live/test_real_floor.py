import csv

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from support.maps import public_routes, route_settings
from support.rig import Rig
from support.routes import BWI


@pytest.mark.slow
@pytest.mark.skipif(not public_routes(), reason="the public maps are absent")
def test_default_nodes_learn_route_on_bwi_floor(tmp_path):
    with Rig(tmp_path, route_settings(BWI) | {"base": "sim", "episodes": 2}) as rig:
        rig.start()
        result = rig.finish(timeout=280)
    with (tmp_path / "run" / "episodes.csv").open() as file:
        assert [row["terminated"] for row in csv.DictReader(file)] == ["1", "1"]
    assert (result["agent"], result["reward"], result["collisions"]) == ("map-dyna", "seconds", 0)
    assert result["greedy_seconds"] <= 1.02 * result["optimal_seconds"]
    route_metres = result["greedy_steps"] * rig.settings.cell_size
    assert route_metres <= 1.15 * float(public_routes()[BWI]["metres"]) + 1.5
