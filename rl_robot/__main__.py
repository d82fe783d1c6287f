import sys

from rl_robot.cli.main import program

sys.exit(program())
