"""Twenty noisy trips across the BWI floor"""

import os

from support.maps import public_routes
from support.routes import drive_route

FIGURES = ("arrivals", "steps", "optimal_steps", "moves_found_shut", "aborted_steps", "collisions")


def rows():
    yield FIGURES
    if public_routes():
        result = drive_route(os.getcwd(), trips=20, noisy=True)
        yield [result[name] for name in FIGURES]
