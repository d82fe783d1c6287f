# A quick turtle learns the built-in maze, whose walls its map lacks.
/**:
  ros__parameters:
    base: sim
    simulator: turtlesim
    world: maze
    prior: maze-outline  # Left out if you name another world.
    episodes: 3
    odom_rate: 30.0
    max_speed: 1.0
    max_turn_rate: 5.0
    max_acceleration: 4.0
    max_turn_acceleration: 20.0
    reaction_time: 0.12
    obstacle_wait: 0.2  # Drawn walls do not walk away.
