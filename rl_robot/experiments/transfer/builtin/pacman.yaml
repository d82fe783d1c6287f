# 192 Pac-Man tasks.
common:
  world: pacman
  episodes: 100
vary:
  maze: [nook, garden, hall, palace]
  ghosts: [1, 2, 3, 4]
  ghost_speed: [0.25, 0.5, 0.75, 1]
  ghost_behaviour: [random, chasing, ambushing]
