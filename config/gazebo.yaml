# A robot in Gazebo learns the built-in maze, whose walls its map lacks.
/**:
  ros__parameters:
    base: sim
    simulator: gazebo
    world: maze
    prior: maze-outline  # Left out if you name another world.
    episodes: 4
    scan_rate: 5.0  # Without a GPU, the laser is most of Gazebo's work.
