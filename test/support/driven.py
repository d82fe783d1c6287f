"""A guard and a base on mocked topics, commanded by the test."""

from support.maps import two_rooms, write_map
from support.mocked import Graph


class Driven(Graph):
    """The guard and the base, with the test in the robot node's place."""

    def __init__(self, ros, **settings):
        task = {"world": write_map(two_rooms(0.6, 1.4)), "start": "0.75,0.25", "goal": "3,1"}
        defaults = {**task, "base": "hardware", "clock_speed": 1, "odom_rate": 20}
        super().__init__(ros, ["sim_base", "guard"], **defaults | settings)
        stamped = self.settings.get("stamped_commands", True)
        kind = self.geometry.TwistStamped if stamped else self.geometry.Twist
        topic = self.settings.get("cmd_vel_topic", "cmd_vel")
        self.sent = ros.record(kind, "rl/sim_cmd_vel" if self.settings["base"] == "sim" else topic)
        self.diagnostics = ros.record(
            ros.load("diagnostic_msgs.msg").DiagnosticArray, "diagnostics"
        )

    def drive(self, forward, turn=0.0, seconds=1.0, topic="rl/cmd_vel"):
        command = self.geometry.TwistStamped()
        command.twist.linear.x, command.twist.angular.z = float(forward), float(turn)
        for _ in range(round(seconds / 0.05)):
            self.ros.publish(topic, command)
            self.ros.spin(0.05)

    @property
    def diagnosis(self):
        return self.diagnostics[-1].status[0].message

    @property
    def speeds(self):
        return [getattr(message, "twist", message).linear.x for message in self.sent]
