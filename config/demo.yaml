# A robot with a TurtleBot3's speeds holds a map of a 10.5 by 8.5 m office floor.
# The door on the map's best route is shut. It finds that out, and drives itself home between trips.
/**:
  ros__parameters:
    base: sim
    world: lab
    prior: lab
    changes: lab
    reward: seconds
    reset: drive
    episodes: 2
    robot_radius: 0.125
    clearance: 0.06
    max_speed: 0.2
    max_turn_rate: 2.0
    max_turn_acceleration: 3.2
    scan_rate: 5.0
    laser_range: [0.12, 3.5]
