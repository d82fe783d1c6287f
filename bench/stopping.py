"""Seconds from a fault to a zero command"""

import os
import tempfile

from support.faults import FAULTS, robot_on_a_long_corridor, seconds_to_stop
from support.scenarios import PROFILES


def rows():
    times = {fault: [] for fault in FAULTS}
    for profile in PROFILES:
        with robot_on_a_long_corridor(profile, tempfile.mkdtemp(dir=os.getcwd())) as rig:
            for fault in FAULTS:
                times[fault].append(f"{max(0, seconds_to_stop(rig, fault)):.2f}")
    yield "Fault", *PROFILES
    yield from ((fault, *seconds) for fault, seconds in times.items())
