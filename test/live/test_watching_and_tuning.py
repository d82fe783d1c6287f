import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter
from visualization_msgs.msg import MarkerArray

from rl_robot import train
from rl_robot.config import read_config
from rl_robot.ros import messages
from rl_robot.settings import FIELDS
from support.maps import write_grid
from support.mocked import QUICK
from support.rig import Rig


def ask(rig, kind, service, **fields):
    client = rig.probe.create_client(kind, f"learner/{service}")
    rig.wait(client.service_is_ready, service)
    replies = []

    def repeat():  # A request may be lost while the two ends still discover each other.
        if not any(reply.done() for reply in replies):
            replies.append(client.call_async(kind.Request(**fields)))
            rig.after(2, repeat)

    repeat()
    rig.wait(lambda: any(reply.done() for reply in replies), f"a reply from {service}")
    return next(reply.result() for reply in replies if reply.done())


def test_a_running_learner_is_watched_and_tuned(tmp_path):
    settings = {"base": "sim", "world": "maze", "agent": "dyna-q", "steps": 10**6, "clock_speed": 5}
    kinds = {"floor": OccupancyGrid, "values": OccupancyGrid, "route": Path}
    kinds |= {"policy": MarkerArray, "goal": MarkerArray}
    with Rig(tmp_path, settings | QUICK) as rig:
        seen = {name: [] for name in kinds}
        for name, kind in kinds.items():
            rig.listen(kind, f"rl/{name}", seen[name].append, messages.LATCHED)
        rig.start()
        rig.wait(lambda: all(seen.values()) and seen["policy"][-1].markers[0].points, "a drawing")
        assert (seen["values"][-1].info.width, seen["values"][-1].info.height) == (9, 6)

        described = ask(rig, DescribeParameters, "describe_parameters", names=list(FIELDS))
        by_name = {descriptor.name: descriptor for descriptor in described.descriptors}
        assert all(by_name[name].description for name in FIELDS)
        assert by_name["epsilon"].floating_point_range[0].to_value == 1

        changes = ("epsilon", 1), ("epsilon", 1.5), ("max_speed", 0.1), ("alpha", "fast")
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in changes]
        results = ask(rig, SetParameters, "set_parameters", parameters=parameters).results
        assert [result.successful for result in results] == [True, False, False, False]
        assert read_config(tmp_path / "run" / "config.yaml")["epsilon"] == 1


def test_two_robots_learn_side_by_side(tmp_path):
    worlds = write_grid("S..", ".#.", "..G", name="a.txt"), write_grid("G..", "#.S", name="b.txt")
    tasks = [{"world": world, "agent": "q-learning", "steps": 50} for world in worlds]
    folders = tmp_path / "a", tmp_path / "b"
    for folder in folders:
        folder.mkdir()
    with (
        Rig(folders[0], tasks[0] | QUICK | {"base": "sim"}) as one,
        Rig(folders[1], tasks[1] | QUICK | {"base": "sim"}) as other,
    ):
        one.start("sim_base", "guard", "learner")
        other.start("sim_base", "guard", "learner")
        one.start("robot")
        other.start("robot")
        assert (one.finish()["collisions"], other.finish()["collisions"]) == (0, 0)
    for folder, task in zip(folders, tasks, strict=True):
        assert np.array_equal(np.load(folder / "run" / "checkpoint.npz")["q"], train(**task).q)
