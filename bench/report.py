"""The report: seconds for the whole command, and the size of the page"""

import resource
from pathlib import Path

from bench.commands import seconds
from bench.inputs import scattered_grid
from rl_robot import train
from support.logs import logged_run
from support.maps import public_routes, route_settings


def processor_seconds(arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def runs():
    train("maze", out="maze")
    yield "The 6x9 maze", "maze"
    train("maze", agent="q-learning", episodes=5_000_000, out="long")
    yield "5 million episodes", "long"
    if public_routes():
        settings = route_settings("bwi-gdc-3ne-real")
        train(**settings, prior=settings["world"], reward="seconds", out="bwi")
        yield "The BWI floor", "bwi"
    logged_run("logged", world="lab", agent="q-learning", epsilon=0.5, steps=200_000)
    yield "200,000 logged steps", "logged"
    grid = scattered_grid(1000)
    train(grid, prior=grid, episodes=1, out="wide")
    yield "A 1000x1000 grid", "wide"


def rows():
    yield "Run", "Processor seconds", "Page, kB"
    for label, folder in runs():
        took = min(processor_seconds(["report", folder]) for _ in range(3))
        yield label, f"{took:.1f}", round(Path("report.html").stat().st_size / 1000)
