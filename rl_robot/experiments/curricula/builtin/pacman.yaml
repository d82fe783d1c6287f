# In this large maze a game is long and a ghost seldom near, so mistakes to learn from are rare.
target:
  world: pacman
  maze: palace
  ghosts: 1
  max_episode_steps: 600
  agent: linear-q
  alpha: 0.02
  gamma: 0.8
  epsilon: 0.02
  test_episodes: 20
  steps: 1000
threshold: 2000
scratch: {epsilon: 0.2}
curricula:
  small crowded maze:
    - {method: simplify, maze: nook, ghosts: 3, gamma: 0.5, steps: 400}
  mistakes:
    - {method: mistakes, rewind: 50, practice: 5}
  mistakes, short rewind:
    - {method: mistakes, rewind: 5, practice: 5}
  promising starts:
    - {method: promising-starts, steps: 500}
  no turning back:
    - {method: fewer-actions, without: [back], steps: 150}
  forty pills:
    - {method: sub-goals, pills: 40, steps: 150}
