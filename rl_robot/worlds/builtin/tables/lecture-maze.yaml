# The maze of CS 378, from David Silver's first lecture. Every step pays -1.
grid: |
  #########
  #......##
  S.##.#.##
  #..##..##
  ##..#.###
  #.#.#..##
  #....#..G
  #########
