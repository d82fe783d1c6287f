# A quick simulated robot, for the textbook agents, which need hundreds of moves.
/**:
  ros__parameters:
    base: sim
    world: office
    episodes: 8
    scan_rate: 5.0
    max_speed: 0.6
    max_turn_rate: 3.0
    max_acceleration: 2.0
    max_turn_acceleration: 10.0
    reaction_time: 0.12  # The simulated base acts within one tick.
