# Sutton and Barto, example 8.1.
gamma: 0.95
step_reward: 0
goal_reward: 1
grid: |
  .......#G
  ..#....#.
  S.#....#.
  ..#......
  .....#...
  .........
