"""From the names that a person types to states and actions."""

from rl_robot.errors import UserError
from rl_robot.spaces import MOVES
from rl_robot.worlds.any_world import AnyWorld

_ON_THE_PAGE = dict(zip(MOVES, ("up", "right", "down", "left"), strict=True))


def states_by_name(world: AnyWorld) -> dict[str, int]:
    return {name.casefold(): state for state, name in enumerate(world.state_names)}


def legal_actions(world: AnyWorld, state: int) -> dict[str, int]:
    legal = world.outline.legal[state]
    return {name: action for action, name in enumerate(world.action_names) if legal[action]}


def action_named(world: AnyWorld, state: int, text: str) -> int:
    """A name in any letter case, or enough of its beginning. On a grid, north is also up."""
    actions, typed = legal_actions(world, state), text.strip().casefold()
    typed = typed.removeprefix("\N{BYTE ORDER MARK}")  # The first move of a file that is piped in.
    spellings = {name.casefold(): action for name, action in actions.items()}
    if tuple(world.action_names) == MOVES:
        spellings |= {_ON_THE_PAGE[name]: action for name, action in actions.items()}
    begun = {action for name, action in spellings.items() if typed and name.startswith(typed)}
    if typed not in spellings and len(begun) != 1:
        raise UserError(
            f"'{text:.40}' names no one action of the state {world.state_names[state]}, "
            f"which has {', '.join(actions)}"
        )
    return spellings[typed] if typed in spellings else begun.pop()
