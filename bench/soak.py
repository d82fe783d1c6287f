"""A soak of 10,000 moves and 50 kills"""

import os

from support.soak import Soak


def rows():
    yield "Figure", "Value"
    yield from Soak(os.getcwd()).run(moves=10_000, kills=50).items()
