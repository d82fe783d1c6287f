"""`make bench`, or `make bench PARTS="speed stopping"`. Prints the tables of docs/benchmarks.md."""

import argparse
import os
import tempfile
from importlib import import_module

PARTS = (
    "waste",
    "decisions",
    "handshake",
    "speed",
    "bandits",
    "solver",
    "linear",
    "curricula",
    "transfer",
    "demos",
    "commands",
    "report",
    "defaults",
    "maps",
    "stopping",
    "route",
    "soak",
    "gazebo",
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
chosen = parser.parse_args().parts or PARTS
if unknown := set(chosen) - set(PARTS):
    parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")

for part in chosen:
    module = import_module(f"bench.{part}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print(f"\n## {module.__doc__}\n")
        for number, row in enumerate(module.rows()):
            print("|", " | ".join(map(str, row)), "|", flush=True)
            if number == 0:
                print("|" + "---|" * len(row))
        os.chdir(tempfile.gettempdir())
