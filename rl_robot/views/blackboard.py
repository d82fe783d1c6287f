"""One step's updates with their numbers, as a teacher would write them."""

from rl_robot.experiments.lesson import Worked

_MOST_LINES = 60  # Of one step's updates. map-dyna may change every state.


def worked_lines(worked: Worked) -> list[str]:
    step, states, actions = worked.step, worked.world.state_names, worked.world.action_names
    ending = "; the episode ends" if step.terminated else "; time is up" if step.truncated else ""
    lines = [
        f"  Q({states[u.state]}, {actions[u.action]}) <- {_n(u.before)} + {_n(u.alpha)} * "
        f"[{_n(u.reward)} + {_n(u.gamma)} * {_term(u.future)} - {_term(u.before)}] = {_n(u.after)}"
        for u in worked.updates[:_MOST_LINES]
    ]
    lines += [
        f"  Q({states[state]}, {actions[action]}) goes from {_n(before)} to {_n(after)}"
        for state, action, before, after in worked.other_changes[: _MOST_LINES - len(lines)]
    ]
    if more := len(worked.updates) + len(worked.other_changes) - len(lines):
        lines.append(f"  and {more:,} more")
    move = f"In {states[step.state]}, {actions[step.action]} leads to {states[step.next_state]}"
    return [f"{move} and pays {_n(step.reward)}{ending}", *lines]


def _n(number: float) -> str:
    return f"{number + 0:.5g}"


def _term(number: float) -> str:
    return f"({_n(number)})" if number < 0 else _n(number)
