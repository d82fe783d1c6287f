# The six-state board of COMP 138. Reaching S6 pays 100.
gamma: 0.5
start: S1
terminal: [S6]
layout: |
  S1 S2 S3
  S4 S5 S6
transitions:
  # state, action, next state, reward
  - [S1, right, S2, 0]
  - [S1, down, S4, 0]
  - [S2, right, S3, 0]
  - [S2, left, S1, 0]
  - [S2, down, S5, 0]
  - [S3, left, S2, 0]
  - [S3, down, S6, 100]
  - [S4, up, S1, 0]
  - [S4, right, S5, 0]
  - [S5, left, S4, 0]
  - [S5, up, S2, 0]
  - [S5, right, S6, 100]
