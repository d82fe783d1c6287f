"""Seconds to solve a slippery 500x500 grid"""

import subprocess
import sys
import time
from statistics import median

import mdpsolver
import numpy as np
from scipy import sparse

from bench.inputs import scattered_grid
from rl_robot import solve

_GAMMA, _TOLERANCE, _SLIPS = 0.99, 1e-6, (0.2,)
_MDPSOLVER_WAYS = ("mpi", "standard"), ("mpi", "gs")  # Its "vi" is slower, or never ends.
_PEAK = """
import re, sys, rl_robot
rl_robot.solve(sys.argv[1], slip=sys.argv[2], gamma=sys.argv[3])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def _timed(function, *arguments, **options):
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def _tables(mdp):
    """p(s' | s, a) with a row for each action and state, and r(s, a). The goal keeps the robot."""
    pair = np.repeat(np.arange(mdp.legal.size), np.diff(mdp.first))
    state, action = np.divmod(pair, mdp.actions)
    after = np.where(mdp.terminal[state], state, mdp.next_state)
    matrix = sparse.csr_matrix((mdp.probability, (action * mdp.states + state, after)))
    return matrix, np.tile(-1.0 * ~mdp.terminal, (mdp.actions, 1))


def _scipy(matrix, rewards):
    values, change = np.zeros(rewards.shape[1]), np.inf
    while change > _TOLERANCE:
        updated = (rewards + _GAMMA * (matrix @ values).reshape(rewards.shape)).max(axis=0)
        values, change = updated, np.abs(updated - values).max()
    return values


def _mdpsolver(matrix, rewards):
    """The best of its ways."""
    rows, states, tries = matrix.tolil(), rewards.shape[1], []
    chances, columns = (part.reshape(-1, states).T.tolist() for part in (rows.data, rows.rows))
    for algorithm, update in _MDPSOLVER_WAYS:
        model = mdpsolver.model()
        model.mdp(_GAMMA, rewards.T.tolist(), tranMatProbs=chances, tranMatColumns=columns)
        seconds, _ = _timed(model.solve, algorithm, _TOLERANCE, update)
        tries.append((seconds, model.getValueVector()))
    return min(tries)


def rows():
    yield "Slip", "rl_robot", "Peak memory", "SciPy", "mdpsolver", "Largest difference in a value"
    grid = scattered_grid(500, seed=7)
    solve("maze", slip=0.2, gamma=_GAMMA)  # Loads the compiled code.
    for slip in _SLIPS:
        rounds = [_timed(solve, grid, slip=slip, gamma=_GAMMA) for _ in range(3)]
        ours, solved = median(seconds for seconds, _ in rounds), rounds[0][1]
        command = [sys.executable, "-c", _PEAK, grid, str(slip), str(_GAMMA)]
        megabytes = int(subprocess.check_output(command)) / 1024
        tables = _tables(solved.world.mdp)
        rivals = _timed(_scipy, *tables), _mdpsolver(*tables)
        difference = max(np.abs(solved.values - values).max() for _, values in rivals)
        compared = (f"{seconds:.1f} ({seconds / ours:.1f}x)" for seconds, _ in rivals)
        yield slip, f"{ours:.2f}", f"{megabytes:.0f} MB", *compared, f"{difference:.0e}"
