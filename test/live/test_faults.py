import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")


from rl_robot.robot.pose import STILL
from support.faults import FAULTS, robot_on_a_long_corridor, seconds_to_stop
from support.scenarios import PROFILES


# The first profile is the one that never stops by itself.
@pytest.fixture(
    scope="module",
    params=[PROFILES[0], *(pytest.param(name, marks=pytest.mark.slow) for name in PROFILES[1:])],
)
def moving_robot(request, tmp_path_factory):
    with robot_on_a_long_corridor(request.param, tmp_path_factory.mktemp("rig")) as rig:
        yield rig


@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_stops_the_base(moving_robot, fault):
    seconds_to_stop(moving_robot, fault)
    assert moving_robot.commands[-1][1] == STILL
    assert moving_robot.collisions == 0
