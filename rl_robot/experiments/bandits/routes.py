"""Routes as arms: the learner's side of the robot's handshake, for one timed trip at a time."""

from dataclasses import dataclass
from pathlib import Path

from rl_robot import wire
from rl_robot.bandits.settings import BanditSettings
from rl_robot.bandits.wire import Pull
from rl_robot.errors import MalformedMessage, UserError
from rl_robot.experiments.checkpoint import replacing
from rl_robot.robot.ways import Ways
from rl_robot.spaces import MOVES
from rl_robot.worlds.loading import place
from rl_robot.worlds.world import World


@dataclass
class Trip:
    """How far a pull's trip has come. It is on disk before each answer."""

    run: str  # The bandit's.
    pull: int
    arm: str
    answer: wire.Action | None = None  # The last one.
    cell: int = -1  # Where it was given. -1 until the trip has begun.
    leg: int = 0
    moves: int = 0
    seconds: float = 0.0
    is_over: bool = False


def routes_of(bandit: BanditSettings, world: World) -> dict[str, list[int]]:
    """Each arm's waypoints and the goal, as cells. An arm with no waypoint is the shortest way."""
    if not world.is_grid:
        raise UserError("routes need a goal, cells as the state, and moves as the actions")
    routes, ways = {}, Ways(world.cells)
    for arm in bandit.arm_list:
        targets = [place(world, f"waypoint of '{arm.name}' at", point) for point in arm.pairs]
        routes[arm.name], cell, moves = [*targets, world.goal], world.start, 0
        for target in routes[arm.name]:
            while cell != target:
                if cell == world.goal:
                    raise UserError(f"'{arm.name}' meets the goal before its last waypoint")
                if (move := ways.move(cell, target)) is None:
                    raise UserError(f"a waypoint of '{arm.name}' is cut off from the start")
                cell, moves = int(world.cells.neighbour[cell, move]), moves + 1
        if moves > world.max_episode_steps:
            raise UserError(f"'{arm.name}' takes {moves} moves; raise max_episode_steps")
    return routes


class Trips:
    def __init__(self, bandit: BanditSettings, world: World, journal: Path) -> None:
        self.world, self._routes, self._journal = world, routes_of(bandit, world), journal
        self._ways = Ways(world.cells)
        self.trip: Trip | None = None
        if journal.is_file():
            try:
                self.trip = wire.decode(Trip, journal.read_text("utf-8", errors="replace"))
            except UserError as error:
                raise UserError(f"{journal} is damaged ({error}); delete it") from None

    def respond(self, pull: Pull, state: wire.State) -> str | None:
        """The answer to a new state, or None once the trip is over."""
        cells, trip = self.world.cells, self.trip
        cell = state.state // self.world.spaces.headings
        if cell not in range(len(cells)):
            raise MalformedMessage(f"malformed State message: there is no state {state.state}")
        if (
            trip is None
            or (trip.run, trip.pull) != (pull.run, pull.pull)
            or trip.cell >= len(cells)
        ):
            trip = Trip(pull.run, pull.pull, pull.arm)
        if not trip.is_over:
            trip = self._absorb(trip, state, cell)
        action = None if trip.is_over else wire.RESET if trip.cell < 0 else self._move(trip)
        self.trip, trip.answer = trip, wire.Action(state.run, state.step, action or wire.LEAVE)
        self._journal.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._journal) as file:
            file.write(wire.encode(trip).encode())
        return action

    def _absorb(self, trip: Trip, state: wire.State, cell: int) -> Trip:
        asked, outcome = trip.answer, state.outcome
        if asked is None:
            return trip
        if trip.cell < 0:
            if state.in_episode and state.run == asked.run and cell == self.world.start:
                trip.cell = cell
                self._ways.forget_blocks()
            return trip
        is_near = cell in (trip.cell, *self.world.cells.neighbour[trip.cell])
        if is_near and outcome and (outcome.run, outcome.step) == (asked.run, asked.step):
            trip.seconds, trip.moves = trip.seconds + outcome.duration, trip.moves + 1
            trip.is_over = outcome.truncated or cell == self.world.goal
            if not outcome.aborted:
                self._note(trip.cell, MOVES.index(asked.action), cell, outcome)
        if not (trip.is_over or (is_near and state.in_episode)):
            return Trip(trip.run, trip.pull, trip.arm)  # Carried or restarted: its time is void.
        trip.cell = cell
        for edge in state.edges or ():
            if len(edge) == 3 and edge[0] in range(len(self.world.cells)) and edge[1] in range(4):
                self._ways.note(edge[0], edge[1], bool(edge[2]))
        return trip

    def _note(self, before: int, move: int, cell: int, outcome: wire.Outcome) -> None:
        if cell == before and outcome.duration:  # A slip into a mapped wall takes no time.
            self._ways.note(before, move, is_open=False)

    def _move(self, trip: Trip) -> str:
        """Towards the next waypoint, round what is shut. One that is cut off is skipped."""
        *waypoints, goal = self._routes[trip.arm]
        for target in waypoints[trip.leg :]:
            if target != trip.cell and (move := self._ways.move(trip.cell, target)) is not None:
                return MOVES[move]
            trip.leg += 1
        if self._ways.move(trip.cell, goal) is None:  # Try the doors, until the robot gives up.
            self._ways.forget_blocks()
        move = self._ways.move(trip.cell, goal)
        assert move is not None, "the map joins every cell of a trip to the goal"
        return MOVES[move]
