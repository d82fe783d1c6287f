# The best route takes 32 moves. Values start low, so that what a source task teaches is used.
target:
  world: rooms
  max_episode_steps: 200
  agent: sarsa-lambda
  trace_decay: 0.6
  alpha: 1
  epsilon: 0
  initial: -1000
  steps: 20000
threshold: -36
scratch: {trace_decay: 0.5, initial: -30}
curricula:
  east and south only:
    - {method: fewer-actions, without: [north, west], max_episode_steps: 40, steps: 4000}
  door by door from the goal:
    - {start: [13, 12], episodes: 10}
    - {start: [10, 9], episodes: 10}
    - {start: [11, 4], episodes: 10}
    - {start: [6, 2], episodes: 10}
  doors as sub-goals:
    - {method: sub-goals, at: ["6,2"], bonus: 100, steps: 1000}
    - {method: sub-goals, at: ["11,4"], bonus: 100, steps: 1000}
    - {method: sub-goals, at: ["10,9"], bonus: 100, steps: 1000}
  promising starts:
    - {method: promising-starts, steps: 10000}
