"""rl-robot train --config avoid --agent linear-q --features laser_features:Clearance"""


class Clearance:
    """For config/avoid.yaml, whose actions are ahead, bear-left, bear-right and spin."""

    names = ("bias", "speed", "drives at something near", "drives on though blocked")

    def __init__(self, settings):
        self.speeds = [float(action.split()[1]) / settings.max_speed for action in settings.actions]

    def values(self, observation, action):
        right, ahead, left, blocked = observation
        room = (ahead, min(ahead, left), min(ahead, right), ahead)[action]  # m
        speed = self.speeds[action]
        return 1.0, speed, speed > 0 and room < 0.35, speed > 0 and blocked
