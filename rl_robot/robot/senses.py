"""Where the robot is and what is around it, and whether those can be trusted.

A `stamp` is on the base's clock, which may be simulated. `now` is on the steady clock.
"""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from rl_robot.errors import MalformedMessage
from rl_robot.robot.fence import Fence
from rl_robot.robot.laser import Scan
from rl_robot.robot.pose import STILL, Points, Pose, Velocity, wrap
from rl_robot.settings import Settings
from rl_robot.spaces import TopicField

_HISTORY = 1000  # Odometry readings kept, to place scans and fixes that arrive late.
_MAX_TRAVEL_WITHOUT_FIX = 1.0  # m. AMCL publishes every 0.25 m or 0.2 rad by default.
_MAX_TRANSFORM_AGE = 2.0  # s
_AT_REST = Velocity(0.02, 0.1)


class Senses:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.fence: Fence | None = None
        self.laser_pose: Pose | None = Pose.of(*settings.laser_pose)
        self.stamp = -math.inf
        self.velocity = STILL
        self.jumps = 0  # Times that the pose has jumped.
        self.scan: Scan | None = None
        self.fields: dict[TopicField, float] = {}  # The latest of each that the state reads.
        self._history: deque[tuple[float, Pose]] = deque(maxlen=_HISTORY)
        self._odom_on_map: Pose | None = None
        if settings.pose_source == "odom":
            self._odom_on_map = Pose.of(*settings.odom_origin)
        self._odom_heard = self._scan_heard = -math.inf
        self._fix_stamp, self._travel_since_fix = math.inf, 0.0
        self._hits: Points | None = None  # The scan, in the odometry frame.
        self._blind = False

    def on_odometry(self, stamp: float, pose: Pose, velocity: Velocity, now: float) -> bool:
        """Returns whether the reading was new."""
        _require_finite("odometry", *pose.xy, pose.yaw, *velocity)
        if stamp <= self.stamp:
            if stamp == self.stamp or now - self._odom_heard <= self._settings.pose_timeout:
                return False  # Repeated, overtaken, or from a clock that has stalled.
            self._forget()  # The clock has gone back: the base has restarted.
        elif self._history:
            self._note_motion(stamp, pose, velocity)
        self._history.append((stamp, pose))
        self.stamp, self.velocity, self._odom_heard = stamp, velocity, now
        return True

    def _note_motion(self, stamp: float, pose: Pose, velocity: Velocity) -> None:
        last, elapsed = self._history[-1][1], stamp - self.stamp
        distance, turn = abs(pose.position - last.position), abs(wrap(pose.yaw - last.yaw))
        self._travel_since_fix += distance
        speed = max(self._settings.max_speed, abs(velocity.forward))
        turn_rate = max(self._settings.max_turn_rate, abs(velocity.turn))
        unexplained = max(distance - speed * elapsed, turn - turn_rate * elapsed)
        if unexplained > self._settings.max_pose_jump:
            self._forget()

    def _forget(self) -> None:
        """Odometry has jumped, so nothing that was placed by it still holds."""
        self.jumps += 1
        self._history.clear()
        self.scan = None
        if self._settings.pose_source != "odom":
            self._odom_on_map = None

    def on_fix(self, stamp: float, pose: Pose) -> None:
        """A localiser's pose on the map. One from before the odometry began cannot be placed."""
        _require_finite("amcl_pose", *pose.xy, pose.yaw)
        overtaken = self._odom_on_map is not None and stamp < self._fix_stamp
        if self._history and stamp >= self._history[0][0] and not overtaken:
            self.on_correction(stamp, pose.then(self._odom_at(stamp).inverse()))
            self._travel_since_fix = 0.0

    def on_correction(self, stamp: float, odom_on_map: Pose) -> None:
        _require_finite("transform", *odom_on_map.xy, odom_on_map.yaw)
        before = self.pose
        self._odom_on_map, self._fix_stamp = odom_on_map, stamp
        if before and self.pose and before.separation(self.pose) > self._settings.max_pose_jump:
            self.jumps += 1

    def on_scan(self, scan: Scan, now: float) -> None:
        if not scan.is_well_formed:
            raise MalformedMessage("malformed scan: it has no beams, or angles that are not finite")
        fresh = now - self._scan_heard <= self._settings.scan_timeout
        if self.scan and (
            scan.stamp == self.scan.stamp or (scan.stamp < self.scan.stamp and fresh)
        ):
            return
        self.scan, self._scan_heard, self._hits = scan, now, None
        returns = np.count_nonzero(scan.returned)
        few = returns < self._settings.min_laser_returns * len(scan.ranges)
        self._blind = bool(few) and not self._is_in_the_open(scan.range_max)

    def _is_in_the_open(self, laser_reach: float) -> bool:
        """Whether the map explains an empty scan. Beams fade near the end of their range."""
        if self.fence is None or self.pose is None or self._settings.area:
            return False
        reach = min(0.8 * laser_reach, 10.0)
        return self.fence.distance(self.pose.position, reach) >= reach

    @property
    def pose(self) -> Pose | None:
        """On the map."""
        if self._odom_on_map is None or not self._history:
            return None
        return self._odom_on_map.then(self._history[-1][1])

    @property
    def at_rest(self) -> bool:
        return all(abs(v) <= limit for v, limit in zip(self.velocity, _AT_REST, strict=True))

    @property
    def needs_fix(self) -> bool:
        if self._settings.pose_source == "tf":
            return self._odom_on_map is None or self.stamp - self._fix_stamp > _MAX_TRANSFORM_AGE
        overdue = self._travel_since_fix > _MAX_TRAVEL_WITHOUT_FIX
        return self._settings.pose_source == "amcl" and (self._odom_on_map is None or overdue)

    def stamp_at(self, now: float) -> float:
        """What the base's clock reads, if it runs at real speed."""
        return self.stamp + now - self._odom_heard if self._history else 0.0

    def obstacles(self) -> Points:
        """What the last scan hit, in the robot's frame as it stands now."""
        assert self.scan and self.laser_pose, "only called while there is no fault"
        hits = self._hits
        if hits is None:
            laser = self._odom_at(self.scan.stamp).then(self.laser_pose)
            hits = laser.to_parent(self.scan.points(beyond=self._settings.laser_self_range))
            if self.scan.stamp <= self.stamp:  # Otherwise better odometry is yet to come.
                self._hits = hits
        return self._history[-1][1].to_local(hits)

    def sees_beyond(self, points: Points) -> NDArray[np.bool_]:
        """Whether the last scan passed through each point, given in the robot's frame."""
        assert self.scan and self.laser_pose, "only called while there is no fault"
        laser = self._odom_at(self.scan.stamp).then(self.laser_pose)
        return self.scan.reaches(laser.to_local(self._history[-1][1].to_parent(points)))

    def _odom_at(self, stamp: float) -> Pose:
        later_stamp, later = self._history[-1]
        for earlier_stamp, earlier in reversed(self._history):
            if earlier_stamp <= stamp:
                if earlier is later:
                    return later
                share = (stamp - earlier_stamp) / (later_stamp - earlier_stamp)
                position = earlier.position + share * (later.position - earlier.position)
                return Pose(position, earlier.yaw + share * wrap(later.yaw - earlier.yaw))
            later_stamp, later = earlier_stamp, earlier
        return later

    def fault(self, now: float) -> str | None:
        """Why the robot must not move on these readings, or None."""
        settings = self._settings
        if now - self._odom_heard > settings.pose_timeout:
            return f"no fresh odometry on {settings.odom_topic}"
        if self.needs_fix:
            source = "amcl_pose" if settings.pose_source == "amcl" else "TF"
            return f"no fresh pose in the frame {settings.map_frame} from {source}"
        if self.scan is None or now - self._scan_heard > settings.scan_timeout:
            return f"no fresh scan on {settings.scan_topic}"
        if abs(self.stamp - self.scan.stamp) > settings.scan_timeout:
            return f"no fresh scan on {settings.scan_topic}: its stamp is far from the odometry's"
        if self.laser_pose is None:
            return "no transform from the base to the laser on TF"
        return "the laser is blind: almost no beam returns" if self._blind else None


def _require_finite(what: str, *numbers: float) -> None:
    if not all(map(math.isfinite, numbers)):
        raise MalformedMessage(f"malformed {what}: it holds a number that is not finite")
