"""Twenty episodes in Gazebo, on a policy trained in-process"""

import os
import tempfile

from support.gazebo import BRIDGES, follow_policy, why_not


def rows():
    yield "Bridge", "Arrivals", "Moves", "Collisions", "Worst stop, cm", "Times real time"
    for bridge in BRIDGES:
        if reason := why_not(bridge):
            yield bridge, f"not run: {reason}", "", "", "", ""
            continue
        result = follow_policy(tempfile.mkdtemp(dir=os.getcwd()), "maze", bridge, episodes=20)
        counts = (result[name] for name in ("arrivals", "steps", "collisions"))
        yield bridge, *counts, f"{100 * max(result['misses']):.1f}", f"{result['speed']:.1f}"
