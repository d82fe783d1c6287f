"""The files that people write: any style gives the same result, and any damage a message."""

import io
import os
import random
from pathlib import Path

import pytest
import yaml
from PIL import Image
from saving import by_an_editor, garbled, refusal, retyped, spoilt

from rl_robot import Settings, UserError, load_world
from rl_robot.bandits.config import bandit_part, read_bandit_configs
from rl_robot.config import read_config
from rl_robot.experiments.curricula.files import read_study
from rl_robot.experiments.transfer.tasks import attributes, read_family
from rl_robot.worlds.grid_files import read_grid
from rl_robot.worlds.names import action_named
from rl_robot.worlds.nav2_map import read_nav2_map
from rl_robot.worlds.pacman.maze import load_maze
from support.maps import write_map
from support.tables import write_table

pytestmark = pytest.mark.timeout(60)

ROUNDS = int(os.environ.get("READER_ROUNDS", 1))  # Raise it for a longer search.
FILE = Path("mine.yaml")


def drawn(dice, first, last, squares, rows=3, columns=5):
    """The top row and the right column are floor, and join the two marks."""
    inner = ["".join(dice.choices(squares, k=columns - 1)) + "." for _ in range(rows - 1)]
    return "\n".join([first + "." * (columns - 1), *inner])[:-1] + last + "\n"


def share(dice):
    return dice.choice([0.25, 0.5, 1])


def parameters(**values):
    return {"/**": {"ros__parameters": values}}


def a_config(dice):
    return parameters(
        slip=dice.random() / 2,
        episodes=dice.randint(1, 10**6),
        goal=[dice.randint(-9, 9), dice.random()],
        window=dice.random() < 0.5,
        world="maze",
        agent="sarsa",
        state=["cell", "laser -30 to 30 at 0.5 1"],
        tile_widths=[share(dice), 2],
        laser_range=[0, dice.randint(1, 9)],
    )


def a_bandit(dice):
    arms = [f"a gaussian {dice.random()} 1", f"b pays 3 at {share(dice)}", "c bernoulli 0.5"]
    agents = ["ucb confidence=1", "greedy"]
    return parameters(arms=dice.choice([arms, 5]), agent=agents, initial=dice.randint(0, 5))


def a_map(dice):
    Image.new("L", (16, 12), 254).save("floor.pgm")
    return {
        "image": "floor.pgm",
        "resolution": dice.choice([0.2, 0.25]),
        "origin": [-dice.random() / 4, 0, 0],
        "negate": False,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
        "mode": "trinary",
    }


def some_changes(dice):
    door = {"area": [dice.randint(1, 4), 0, 4, 0], "open": share(dice), "to_episode": 9}
    return {"changes": [door, {"area": [0, 0, 2, 0], "slow": dice.randint(1, 9), "hazard": 2}]}


def a_table(dice):
    rows = [[s, "go", to, dice.randint(-5, 5), 0.5] for s in "ab" for to in (s, "end")]
    keys = {"gamma": share(dice), "start": "b", "terminal": ["end"], "layout": "a b\n# end\n"}
    return keys | {"transitions": [*rows, ["a", "hop", "b", dice.random()]]}


def a_chain(dice):
    stay = dice.randint(0, 3)
    return {"chain": [["a", "a", f"{stay}/3"], ["a", "b", f"{3 - stay}/3"], ["b", "a", 1, 0]]}


def a_grid_table(dice):
    grid, later = ("A..B.\n" + drawn(dice, "S", "G", ".#C") for _ in range(2))
    rules = {"gamma": 0.9, "wind": dice.choices([0, 1], k=5), "step_reward": -share(dice)}
    return rules | {"grid": grid, "jumps": [["A", "B", 5]], "later": {"step": 9, "grid": later}}


def a_curriculum(dice):
    stages = [
        {"start": [dice.randint(0, 2), 0], "episodes": 3},
        {"method": "sub-goals", "at": ["2,0"], "bonus": dice.random(), "steps": 10},
        {"method": "mistakes", "rewind": dice.randint(1, 9)},
    ]
    keys = {"target": {"world": "corridor", "steps": 99}, "threshold": -dice.randint(5, 9)}
    return keys | {"scratch": {"alpha": share(dice)}, "curricula": {"near": stages}}


def a_family(dice):
    vary = {"goal": [[column, 0] for column in dice.sample(range(1, 6), 3)], "slip": [0, 0.25]}
    return {"common": {"world": "corridor", "episodes": dice.randint(1, 9)}, "vary": vary}


def table_in(path):
    table = load_world(path)
    return table.mdp, table.state_names, table.action_names, table.gamma, table.layout, table.later


def map_in(path):
    world = load_world(path, start="0.7,0.7", goal="2.2,1.7")
    return world.fingerprint, world.cells.floor


def changes_in(path):
    return load_world("corridor", changes=path).changes


YAML_KINDS = {
    "config": (a_config, lambda path: Settings(**read_config(path))),
    "bandit": (a_bandit, lambda path: bandit_part(read_bandit_configs(path, {}))),
    "map": (a_map, map_in),
    "changes": (some_changes, changes_in),
    "table": (a_table, table_in),
    "chain": (a_chain, table_in),
    "grid table": (a_grid_table, table_in),
    "curriculum": (a_curriculum, lambda path: read_study(str(path))),
    "transfer": (a_family, lambda path: read_family(str(path))),
}
DRAWN_KINDS = {
    "grid": (lambda dice: drawn(dice, "S", "G", ".#"), read_grid),
    "movingai": (
        lambda dice: "type octile\nheight 3\nwidth 5\nmap\n" + drawn(dice, "S", "G", ".@TW"),
        read_grid,
    ),
    "maze": (lambda dice: drawn(dice, "P", "G", ".-o"), lambda path: load_maze(str(path))),
}


def result_of(read, data):
    FILE.write_bytes(data)
    return repr(read(FILE))


@pytest.mark.parametrize("kind", YAML_KINDS)
def test_yaml_reads_the_same_however_it_was_typed_and_saved(kind):
    (make, read), dice = YAML_KINDS[kind], random.Random(kind)
    for _ in range(6 * ROUNDS):
        document = make(dice)
        clean = yaml.safe_dump(document, sort_keys=False).encode()
        assert result_of(read, retyped(document, dice)) == result_of(read, clean)


@pytest.mark.parametrize("kind", DRAWN_KINDS)
def test_a_drawing_reads_the_same_however_it_was_typed_and_saved(kind):
    (make, read), dice = DRAWN_KINDS[kind], random.Random(kind)
    for _ in range(20 * ROUNDS):
        text = make(dice)
        typed = "".join(dice.choice([letter.upper(), letter.lower()]) for letter in text)
        assert result_of(read, by_an_editor(typed, dice)) == result_of(read, text.encode())


@pytest.mark.parametrize("kind", [*YAML_KINDS, *DRAWN_KINDS])
def test_a_damaged_file_loads_or_is_named(kind):
    (make, read), dice = (YAML_KINDS | DRAWN_KINDS)[kind], random.Random(kind)
    messages = []
    for _ in range(60 * ROUNDS):
        document = make(dice)
        if kind in DRAWN_KINDS:
            FILE.write_bytes(garbled(document.encode(), dice))
        elif dice.random() < 0.25:
            FILE.write_bytes(garbled(yaml.safe_dump(document).encode(), dice))
        else:
            FILE.write_text(yaml.safe_dump(spoilt(document, dice)))
        messages += filter(None, [refusal(read, FILE)])
    assert messages
    assert [text for text in messages if FILE.name not in text] == []


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("form", ["PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF", "WEBP", "TGA"])
def test_a_damaged_image_loads_or_is_named(form):
    dice, saved = random.Random(form), io.BytesIO()
    image = Image.frombytes("L", (6, 4), dice.randbytes(24))
    image.save(saved, form)
    path, messages = write_map(image), []
    for _ in range(25 * ROUNDS):
        Path("map.png").write_bytes(garbled(saved.getvalue(), dice))
        messages += filter(None, [refusal(read_nav2_map, path)])
    assert messages and all("map.png" in text for text in messages)


def aliases(depth):
    """Each list holds nine of the one before."""
    lists = (f"&a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, depth))
    return f"[&a0 x, {', '.join(lists)}]"


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("table", "grid: |\n  S . .\n  . . G", "no spaces between"),
        ("table", "grid: S . G", "no spaces between"),
        ("table", "terminal: b\ntransitions:\n- a, go, b, , 1", "row 1 has an empty entry"),
        ("table", "grid: ABG\njumps: [[A, B, 1], [A, G, 5]]", "two jumps leave from one mark"),
        ("table", f"grid: SG\ngamma: {aliases(9)}", "counting its aliases"),
        ("table", 'grid: "\\UFFFFFFFF"', "not valid YAML"),
        ("table", "grid: SG\n---\n", "expected a single document"),
        ("config", "/**: {ros__parameters: {laser_range: [5, 1]}}", "two rising numbers"),
        ("config", f"/**: {{ros__parameters: {{world: {'x' * 300}}}}}", "short enough"),
        ("changes", "changes: [{area: [0, 0, 1e308, 0], slow: 2}]", "within 1e"),
        ("curriculum", "target: {world: maze, steps: 9}", "needs a threshold"),
        ("maze", "\nP.G\n##", "line 3 has 2 squares"),
        ("maze", "P.G\n#x#", "line 2 has 'X'"),
        ("maze", "", "is empty"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_named(kind, text, cause):
    FILE.write_text(text)
    with pytest.raises(UserError, match=f"mine.yaml.*{cause}"):
        (YAML_KINDS | DRAWN_KINDS)[kind][1](FILE)


def test_aliases_a_folded_grid_and_a_last_comma_still_serve():
    table = load_world(write_table("grid:\n  S..\n  ..G\nstep_reward: &r -2\ngoal_reward: *r"))
    assert table.layout.shape == (2, 3) and set(table.mdp.reward) == {-2}
    table = load_world(write_table("terminal: b,\ntransitions:\n- a, go, b, 3,"))
    assert table.mdp.reward.tolist() == [3]


def test_a_family_may_vary_a_list_of_words():
    FILE.write_text(
        "common: {world: corridor}\nvary: {state: [cell, [cell, heading]], slip: [0, 0.1, 0.2]}"
    )
    described = attributes(*read_family(str(FILE)))
    assert described[[1, 5]].tolist() == [[1, 0.1, 0], [0, 0.2, 1]]


def test_the_first_move_of_a_file_may_follow_a_byte_order_mark():
    assert action_named(load_world("corridor"), 0, "\ufeffRight\r") == 1
