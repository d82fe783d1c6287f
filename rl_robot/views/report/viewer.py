"""A plan as the page holds it: its picture, its key, and the numbers that its script needs."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex

from rl_robot.experiments.records import travels
from rl_robot.spaces import MOVES
from rl_robot.views.numbers import plain
from rl_robot.views.report import plan
from rl_robot.views.report.images import inline_svg
from rl_robot.views.report.scene import Scene

_MOST_PLACES = 20_000  # That tell their numbers under the pointer.


class Scale(NamedTuple):
    low: str
    high: str
    colours: str
    meaning: str


class Viewer(NamedTuple):
    svg: str
    scales: dict[str, Scale]
    overlays: list[str]
    key: dict[str, str]  # From a meaning to its colour.
    replay_meaning: str
    numbers: dict[str, Any]

    @staticmethod
    def of(scene: Scene, salt: str) -> "Viewer":
        drawing = plan.Plan(scene, (plan.VALUES, plan.VISITS, *plan.OVERLAYS))
        drawn = {artist.get_gid() for artist in drawing.axes.get_children()}
        scales = {
            name: Scale(
                plain(float(scale.norm.vmin)),
                plain(float(scale.norm.vmax)),
                ",".join(to_hex(scale.cmap(share)) for share in np.linspace(0, 1, 6)),
                _values_meaning(scene) if name == plan.VALUES else _visits_meaning(scene),
            )
            for name, (_, scale) in plan.shadings(scene).items()
        }
        numbers = {
            "size": scene.sheet.size,
            "radius": 0.5 * drawing.mark / drawing.cell,
            "places": _places(scene),
            "replay": _frames(scene),
        }
        overlays = [name for name in plan.OVERLAYS if name in drawn]
        svg = inline_svg(drawing.canvas, salt)
        return Viewer(svg, scales, overlays, drawing.key, replay_meaning(scene), numbers)


def _values_meaning(scene: Scene) -> str:
    meaning = "The learned value. White is unvisited, or has no known way on."
    if scene.record.states_per_place > 1:
        meaning += " Of a cell's states it shows the one on the route, or else the best."
    if len(scene.sheet.places) > plan.MOST_ARROWS:
        meaning += " This floor has too many cells for arrows."
    return meaning


def _visits_meaning(scene: Scene) -> str:
    assert scene.visits
    if scene.visits.source == travels.ROLLED_OUT:
        return (
            "Not the visits of the training, which were not kept: those of rollouts of the saved "
            f"policy, with ε = {travels.rollout_epsilon(scene.record):g}."
        )
    kept = "from the log" if scene.visits.source == travels.LOGGED else "as the agent counted them"
    return f"The steps taken from each cell in the run's episodes, {kept}."


def replay_meaning(scene: Scene) -> str:
    replay, log = scene.replay, scene.record.log
    if replay is None:
        return ""
    if replay.source == travels.ROLLED_OUT or log is None:
        return "A rollout of the saved policy, and not a recording: the run logged no positions."
    if len(replay.steps) < len(log.steps):
        return f"The first and last {len(replay.steps) // 2:,} of {len(log.steps):,} logged moves."
    return "Every move, from the run's log."


def _listed(numbers: Any, decimals: int) -> list[Any]:
    """JSON has no NaN."""
    rounded = np.round(numbers, decimals).tolist()
    return [None if n != n else int(n) if n % 1 == 0 else n for n in rounded]


def _places(scene: Scene) -> dict[str, Any] | None:
    sheet, places = scene.sheet, scene.sheet.places
    if len(places) > _MOST_PLACES:
        return None
    found: dict[str, Any] = {
        "squares": np.flatnonzero(sheet.place_at >= 0).tolist(),
        "names": sheet.names(places),
        "actions": list(sheet.world.action_names),
    }
    if scene.values is not None and scene.best is not None:
        best = scene.best[places]
        found["values"] = _listed(scene.values[places], 3)
        found["best"] = np.where(best.any(axis=1), best.argmax(axis=1), -1).tolist()
    if scene.visits:
        found["visits"] = _listed(scene.visits.counts[places], 0)
    return found


def _frames(scene: Scene) -> dict[str, Any] | None:
    replay, log = scene.replay, scene.record.log
    if replay is None:
        return None
    steps, (began, ended) = replay.steps, scene.sheet.track(replay, scene.record.states_per_place)
    numbers, causes = replay.numbers.tolist(), log.causes if log else {}
    is_logged = replay.source == travels.LOGGED
    return {
        "from": [_listed(began.real, 2), _listed(began.imag, 2)],
        "to": [_listed(ended.real, 2), _listed(ended.imag, 2)],
        "legs": replay.legs.tolist(),
        "actions": [*scene.sheet.world.action_names, *MOVES],
        "action": (
            steps["action"] + steps["homing"] * len(scene.sheet.world.action_names)
        ).tolist(),
        "reward": _listed(steps["reward"], 2),
        "titles": [replay.title(first) for first in replay.legs.tolist()],
        "causes": {i: causes[n] for i, n in enumerate(numbers) if is_logged and n in causes},
    }
