# The board's rules on a larger floor of our own: the goal pays 100, and nothing else pays.
gamma: 0.9
step_reward: 0
goal_reward: 100
grid: |
  S.....
  .##.#.
  ....#.
  .#...G
