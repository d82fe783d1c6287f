"""Q-learning steps per second"""

from functools import partial
from statistics import median

from bench import peers
from bench.inputs import scattered_grid
from rl_robot import load_world, train


def ours(name, steps=30_000_000):
    rates = {"alpha": peers.ALPHA, "gamma": peers.GAMMA, "epsilon": peers.EPSILON}
    return steps / train(name, agent="q-learning", steps=steps, **rates).seconds


def rows():
    rivals = {
        "JAX scan": partial(peers.jax_scan, random_ties=True),
        "JAX scan, ties to the first action": partial(peers.jax_scan, random_ties=False),
        "simple-rl": peers.simple_rl,
    }
    yield "World", "rl_robot", *rivals
    for label, name in ("6x9 maze", "maze"), ("100x100 grid", scattered_grid(100)):
        world = load_world(name)
        rounds = [[ours(name), *(rival(world) for rival in rivals.values())] for _ in range(5)]
        rate, *others = map(median, zip(*rounds, strict=True))
        compared = (f"{other / 1e6:.3g} M ({rate / other:.1f}x)" for other in others)
        yield label, f"{rate / 1e6:.3g} M", *compared
