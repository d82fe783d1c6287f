"""The robot, the guard and the simulated base in one process, with no ROS between them."""

from rl_robot import wire
from rl_robot.errors import RobotError, UserError
from rl_robot.robot.driver import Driver
from rl_robot.robot.fence import Fence
from rl_robot.robot.guard import Guard
from rl_robot.robot.senses import Senses
from rl_robot.robot.simulation import Simulation
from rl_robot.settings import Settings
from rl_robot.spaces import TopicField
from rl_robot.worlds.loading import drivable_world

# There is no localiser here, so the pose is the true one.
_EXACT_POSE = {"base": "sim", "pose_source": "odom", "odom_drift": 0.0, "sight": 0.0}


class Rehearsal:
    """Steps as the nodes would, so that a policy learned here runs on them."""

    def __init__(self, settings: Settings, episodes_before: int = 0) -> None:
        # The world keeps pose_source, which decides whether the map's origin yaw applies.
        world_settings = settings.updated(_EXACT_POSE | {"pose_source": settings.pose_source})
        self._settings = settings = settings.updated(_EXACT_POSE)
        self.world = world = drivable_world(world_settings)
        for reading in world.spaces.readings:
            if isinstance(reading, TopicField):
                raise UserError(f"the state reads the topic {reading.topic}, so it needs the nodes")
        self.simulation, self._senses = Simulation(world, settings), Senses(settings)
        self._episodes, self._is_under_way = episodes_before, False
        self.simulation.begin_episode(episodes_before + 1)
        self._senses.fence = Fence(world.cells.floor)
        self._guard = Guard(settings, self._senses)
        self._sense()
        self._driver = Driver(world, self._senses)
        self.state = self._driver.handshake.message(0.0)

    def answer(self, action: str) -> None:
        driver, guard, base = self._driver, self._guard, self.simulation.base
        if action == wire.RESET and self._is_under_way:
            self._end_episode()
        driver.on_action(wire.Action(self.state.run, self.state.step, action), base.time)
        asked_at = base.time
        while driver.handshake.answered:
            if guard.is_new:
                guard.start(base.time)
            wanted = driver.advance(guard.status(base.time), base.time)
            sent = (
                guard.on_command(wanted, base.time, base.time) if wanted else guard.check(base.time)
            )
            if sent:
                base.command(sent)
            if driver.teleport_to:
                self.simulation.teleport(driver.teleport_to)
            if driver.handshake.answered:
                driver.penalty += self.simulation.advance(1 / self._settings.odom_rate)
                self._sense()
            if base.time - asked_at > self._settings.patience:
                raise RobotError(f"gave up after {base.time - asked_at:.0f} s: {driver.hold}")
        self.state = driver.handshake.message(base.time)
        outcome = self.state.outcome
        self._is_under_way = action != wire.RESET
        if outcome and not outcome.homing and (outcome.terminated or outcome.truncated):
            self._end_episode()

    def _end_episode(self) -> None:
        self._episodes, self._is_under_way = self._episodes + 1, False
        self.simulation.begin_episode(self._episodes + 1)

    def _sense(self) -> None:
        base = self.simulation.base
        self._senses.on_odometry(base.time, base.odometry, base.velocity, base.time)
        if scan := self.simulation.scan_if_due(1 / self._settings.scan_rate):
            self._senses.on_scan(scan, base.time)
