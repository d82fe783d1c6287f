# 48 trips through one floor, to other goals and on more or less slippery ground.
common:
  world: rooms
  agent: q-learning
  alpha: 0.5
  epsilon: 0.2
  episodes: 1000
vary:
  goal: [[9, 1], [12, 3], [15, 0], [19, 3], [1, 6], [5, 8], [8, 6], [12, 8], [15, 5], [19, 8], [0, 13], [5, 10], [7, 13], [11, 11], [15, 11], [19, 13]]
  slip: [0, 0.1, 0.3]
