"""The bandit node's accounts: each reward is credited once, and all is logged before it is said.

The log holds only arms and rewards, and a restart lives through it again. So it serves any agent,
and any later release.
"""

import itertools
import json
import uuid
from collections import OrderedDict
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import rl_robot
from rl_robot import wire
from rl_robot.bandits.arms import REWARD
from rl_robot.bandits.settings import ROUTE_ALPHA, BanditSettings
from rl_robot.bandits.wire import (
    CREDITED,
    REFUSED,
    REPEAT,
    Claim,
    Estimates,
    Pull,
    Receipt,
    Request,
    Reward,
)
from rl_robot.errors import MalformedMessage, UserError
from rl_robot.experiments.run_folder import TRANSITIONS, RunFolder
from rl_robot.learning.bandits.agents import estimates_of, make_agent
from rl_robot.learning.bandits.memory import SAMPLE_AVERAGE
from rl_robot.learning.plugins import is_plugin
from rl_robot.values import Number, parse

FORMAT_VERSION = 1

_IDS_REMEMBERED = 10_000
_LONGEST_ID = 200
_WAITING_SHOWN = 20
_EXAMPLE = '{"pull": 1, "reward": 0.5}'


class BanditFolder(RunFolder):
    def forget_episodes(self) -> dict[str, int]:
        return {}  # A bandit has none.


def _averages_rewards(settings: BanditSettings) -> bool:
    """Whether `alpha` is the step size of an estimate of each arm's mean reward."""
    return settings.agent_name != "gradient" and not is_plugin(settings.agent_name)


class Ledger:
    def __init__(self, settings: BanditSettings, path: Path) -> None:
        """Goes on with the log in `path`, if there is one. Holds the folder until `close`."""
        self._settings = settings = settings.of_only_agent()
        self._agent, self._names = make_agent(settings), settings.arm_names
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._in_range = Number(0, 1) if settings.agent_name == "thompson-beta" else REWARD
        self._waiting: dict[int, int] = {}  # From a pull to its arm.
        self._asked: OrderedDict[str, Pull] = OrderedDict()
        self._counts, self._earned = [0] * len(self._names), [0.0] * len(self._names)
        self.run, self.pulls, self.rewards = uuid.uuid4().hex[:8], 0, 0
        self.folder = BanditFolder(path, resume=(path / TRANSITIONS).exists())
        try:
            if settings.has_routes and settings.alpha is None and _averages_rewards(settings):
                self._settings = settings = settings.updated({"alpha": self._get_route_alpha()})
                self._agent = make_agent(settings)
            self._replay()
            version, stated = rl_robot.__version__, asdict(settings.updated({"out": None}))
            self._log(format=FORMAT_VERSION, run=self.run, rl_robot=version, settings=stated)
        except (UserError, OSError):
            self.close()
            raise

    def _get_route_alpha(self) -> float:
        """The step size with which the log was last written, or ROUTE_ALPHA for a new log."""
        alpha = ROUTE_ALPHA
        for _, line in self.folder.transitions_after({}):
            # Only a header has settings. `_replay` reports a damaged line.
            with suppress(ValueError, TypeError, KeyError, RecursionError, UserError):
                stored = json.loads(line)["settings"]
                settings = BanditSettings(agent=stored["agent"], alpha=stored["alpha"])
                if _averages_rewards(settings):
                    alpha = settings.alpha or SAMPLE_AVERAGE
        return alpha

    def pull(self, text: str) -> Pull:
        """Answer a message on bandit/request."""
        asker = wire.decode(Request, text.strip() or "{}").id
        if len(asker) > _LONGEST_ID:
            raise MalformedMessage(f"a request's id may have {_LONGEST_ID} characters")
        if asker in self._asked:
            return self._asked[asker]
        pull = self._open(self._agent.choose(), asker)
        self._log(pull=pull.pull, arm=pull.arm, **({"id": asker} if asker else {}))
        return pull

    def credit(self, text: str) -> Receipt:
        """Answer a message on bandit/reward. A pull whose reward is refused goes on waiting."""
        try:
            claim = wire.decode(Claim, text)
        except MalformedMessage as error:
            raise MalformedMessage(f"{error}; a reward reads {_EXAMPLE}") from None
        try:
            if claim.run not in ("", self.run):
                raise UserError(f"it is for the run {claim.run:.40}, and this is {self.run}")
            if not 1 <= claim.pull <= self.pulls:
                raise UserError(f"there is no such pull; {self.pulls} have been made")
            reward = parse("the reward", wire.decode(Reward, text).reward, self._in_range)
        except UserError as error:
            return Receipt(self.run, claim.pull, REFUSED, self.rewards, str(error))
        if claim.pull not in self._waiting:
            return Receipt(self.run, claim.pull, REPEAT, self.rewards)
        self._settle(claim.pull, reward)  # First, so that what crashes an agent is not replayed.
        self._log(pull=claim.pull, reward=reward)
        return Receipt(self.run, claim.pull, CREDITED, self.rewards)

    def estimates(self) -> Estimates:
        return Estimates(
            run=self.run,
            agent=" ".join(self._settings.agent or ()),
            arms=self._names,
            estimates=estimates_of(self._agent),
            counts=list(self._counts),
            earned=list(self._earned),
            pulls=self.pulls,
            rewards=self.rewards,
            waiting=sorted(itertools.islice(reversed(self._waiting), _WAITING_SHOWN)),
        )

    def conclude(self) -> dict[str, Any]:
        result = asdict(self.estimates()) | {"out": str(self.folder.path)}
        self.folder.write_result(result)
        return result

    def close(self) -> None:
        self.folder.close()

    def _open(self, arm: int, asker: str) -> Pull:
        self.pulls += 1
        self._waiting[self.pulls] = arm
        pull = Pull(self.run, self.pulls, self._names[arm], asker)
        if asker:
            self._asked[asker] = pull
            if len(self._asked) > _IDS_REMEMBERED:
                self._asked.popitem(last=False)
        return pull

    def _settle(self, pull: int, reward: float) -> None:
        arm = self._waiting.pop(pull)
        self._agent.learn(arm, reward)
        self._counts[arm] += 1
        self._earned[arm] += reward
        self.rewards += 1

    def _log(self, **entry: Any) -> None:
        self.folder.add_transition(json.dumps(entry))

    def _replay(self) -> None:
        for count, (number, line) in enumerate(self.folder.transitions_after({})):
            try:
                self._relive(self._entry(line, is_first=count == 0))
            except UserError as error:
                where = f"{self.folder.path / TRANSITIONS}, line {number}"
                raise UserError(f"{where}: {error}; to begin anew, choose another out") from None

    def _entry(self, line: str, is_first: bool) -> dict[str, Any]:
        try:
            entry = dict(json.loads(line))
            if is_first or "format" in entry:
                is_sound = entry["format"] != FORMAT_VERSION or isinstance(entry["run"], str)
            elif "arm" in entry:
                texts = entry["arm"], entry.get("id", "")
                is_sound = entry["pull"] == self.pulls + 1 and set(map(type, texts)) == {str}
            else:
                is_sound = entry["pull"] in self._waiting and "reward" in entry
        except (ValueError, TypeError, KeyError, RecursionError):
            is_sound = False
        if not is_sound:
            raise UserError("it is damaged, or is not a bandit's log")
        return entry

    def _relive(self, entry: dict[str, Any]) -> None:
        if "format" in entry:
            if entry["format"] != FORMAT_VERSION:
                raise UserError(f"it has format {entry['format']}, which needs a newer rl_robot")
            self.run = entry["run"]
        elif "arm" in entry:
            if entry["arm"] not in self._numbers:
                raise UserError(f"it pulls '{entry['arm']:.64}', which is not among the arms")
            self._agent.choose()  # So that its dice stand where they stood. The log has the say.
            self._open(self._numbers[entry["arm"]], entry.get("id", ""))
        else:
            self._settle(entry["pull"], parse("the reward", entry["reward"], self._in_range))
