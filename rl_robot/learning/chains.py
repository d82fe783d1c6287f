"""Markov chains with rewards, such as the one that a policy makes of an MDP."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import splu

from rl_robot.learning.exploration import QTable
from rl_robot.worlds.mdp import Mdp
from rl_robot.worlds.reachability import Mask

Vector = NDArray[np.float64]  # By state.


@dataclass(frozen=True, eq=False)
class Chain:
    matrix: Any  # p(s' | s), sparse. A terminal state leads to itself.
    reward: Vector  # The mean for a step from each state.
    terminal: Mask
    start: Vector

    @staticmethod
    def of(mdp: Mdp, weights: QTable | Mask) -> "Chain":
        """The policy takes each state's actions in proportion to their `weights`."""
        policy = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        pair = np.repeat(np.arange(policy.size), np.diff(mdp.first))
        state = pair // mdp.actions
        chance = policy.ravel()[pair] * mdp.probability * ~mdp.terminal[state]
        matrix = sparse.csr_matrix((chance, (state, mdp.next_state)), (mdp.states,) * 2)
        matrix += sparse.diags(1.0 * mdp.terminal)
        matrix.eliminate_zeros()
        reward = np.bincount(state, chance * mdp.reward, mdp.states).astype(float)
        return Chain(matrix, reward, mdp.terminal, mdp.start_chances)

    def after(self, steps: int) -> Vector:
        """The chance of being in each state, that many steps from the start."""
        chances = self.start
        for _ in range(steps):
            chances = chances @ self.matrix
        return chances

    def swept_values(self, gamma: float, sweeps: int) -> Vector:
        """Iterative policy evaluation (Sutton and Barto, 4.1): v <- r + gamma P v, from 0."""
        values = np.zeros(len(self.reward))
        for _ in range(sweeps):
            values = self.reward + gamma * (self.matrix @ values)
        return values

    def values(self, gamma: float) -> Vector:
        """The exact solution of v = r + gamma P v. Endless rewards sum to an infinity, or NaN."""
        if gamma < 1:
            return _solution(gamma * self.matrix, self.reward)
        recurrent = self._classes >= 0
        gains, loses = (self._leads_to(recurrent & (sign * self.reward > 0)) for sign in (1, -1))
        values = np.select([gains & loses, gains, loses], [np.nan, np.inf, -np.inf], 0.0)
        finite = ~(recurrent | gains | loses)
        values[finite] = _solution(self.matrix[finite][:, finite], self.reward[finite])
        return values

    def steps_to_end(self) -> Vector:
        """The expected steps to a terminal state; infinite if one may never come."""
        return replace(self, reward=(~self.terminal).astype(float)).values(1.0)

    def from_start(self, values: Vector) -> float:
        possible = self.start > 0
        return float(self.start[possible] @ values[possible])

    def stationary(self) -> Vector:
        """The long-run share of the time in each state. For a terminal one, that of ending there.

        Where a chain has several stationary distributions, this is the one that its start leads to.
        """
        classes, shares = self._classes, np.zeros(len(self.start))
        passing, closed = classes < 0, classes >= 0
        visits = _solution(self.matrix[passing][:, passing].T, self.start[passing])
        entries = self.start + visits @ self.matrix[passing]
        # Within a class, shares are as the visits between two returns to one of its states.
        shares[np.flatnonzero(closed)[np.unique(classes[closed], return_index=True)[1]]] = 1
        others = closed & (shares == 0)
        shares[others] = _solution(self.matrix[others][:, others].T, (shares @ self.matrix)[others])
        label = classes[closed]
        shares[closed] *= (
            np.bincount(label, entries[closed])[label] / np.bincount(label, shares[closed])[label]
        )
        return shares

    def on_policy(self) -> Vector:
        """The long-run share of the steps taken from each state, if each end is a new start."""
        if not self.terminal.any():
            return self.stationary()
        ends = sparse.csr_matrix(1.0 * self.terminal[:, None])
        restarts = ends @ sparse.csr_matrix(self.start) - sparse.diags(1.0 * self.terminal)
        shares = replace(self, matrix=self.matrix + restarts).stationary() * ~self.terminal
        return shares / shares.sum()

    @cached_property
    def _classes(self) -> NDArray[np.int64]:
        """For each state, the number of the closed set that holds it; -1 if it is transient."""
        _, labels = connected_components(self.matrix, connection="strong")
        here, there = (labels[side] for side in self.matrix.nonzero())
        return np.where(np.isin(labels, here[here != there]), -1, labels)

    def _leads_to(self, targets: Mask) -> Mask:
        if not targets.any():
            return targets
        steps = dijkstra(self.matrix.T, indices=np.flatnonzero(targets), min_only=True)
        return np.isfinite(steps)


def _solution(matrix: Any, constant: Vector) -> Vector:
    """x, where x = constant + matrix x."""
    if not len(constant):
        return constant
    try:
        return np.asarray(splu((sparse.identity(len(constant)) - matrix).tocsc()).solve(constant))
    except RuntimeError:  # Singular: escape is too unlikely for doubles to hold.
        return np.copysign(np.inf, constant)
