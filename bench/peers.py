"""Q-learning in other libraries, on the same transition table. Each returns steps per second."""

import time

import jax
import jax.numpy as jnp
from simple_rl.agents import QLearningAgent
from simple_rl.mdp import State

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1


def jax_scan(world, random_ties, steps=5_000_000):
    """A jitted lax.scan. Neither compiling nor drawing its random numbers is timed."""
    leads_to = jnp.asarray(world.cells.neighbour)

    def step(carry, draws):
        q, state = carry
        explore, any_action, luck = draws
        scores = jnp.where(q[state] == q[state].max(), luck, -1) if random_ties else q[state]
        action = jnp.where(explore, any_action, jnp.argmax(scores))
        next_state = leads_to[state, action]
        error = -1 + GAMMA * q[next_state].max() - q[state, action]
        q = q.at[state, action].add(ALPHA * error)
        return (q, jnp.where(next_state == world.goal, world.start, next_state)), None

    learn = jax.jit(lambda start, draws: jax.lax.scan(step, start, draws)[0][0])
    first, second, third = jax.random.split(jax.random.key(0), 3)
    draws = jax.random.uniform(first, [steps]) < EPSILON, jax.random.randint(second, [steps], 0, 4)
    draws += (jax.random.uniform(third, [steps, 4]) if random_ties else None,)
    start = jnp.zeros(leads_to.shape), jnp.int32(world.start)
    learn(start, draws).block_until_ready()
    began = time.perf_counter()
    learn(start, draws).block_until_ready()
    return steps / (time.perf_counter() - began)


def simple_rl(world, steps=200_000):
    """Its agent in a bare loop over ready-made states, which is quicker than its own grid world."""
    leads_to = world.cells.neighbour.tolist()
    states = [State(data=n, is_terminal=n == world.goal) for n in range(len(leads_to))]
    agent = QLearningAgent([0, 1, 2, 3], alpha=ALPHA, gamma=GAMMA, epsilon=EPSILON)
    state, began = world.start, time.perf_counter()
    for _ in range(steps):
        action = agent.act(states[state], -1)
        if state == world.goal:
            agent.end_of_episode()
            state = world.start
        else:
            state = leads_to[state][action]
    return steps / (time.perf_counter() - began)
