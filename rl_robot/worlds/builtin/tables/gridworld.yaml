# Sutton and Barto, example 3.5. Any action in A jumps to X, and in B to Y.
gamma: 0.9
step_reward: 0
bump_reward: -1
jumps: [[A, X, 10], [B, Y, 5]]
grid: |
  .A.B.
  .....
  ...Y.
  .....
  .X...
