# A simulated robot has three corridors to its goal, and each trip pays minus its seconds.
# The middle one is the fastest, until it becomes slow on the ninth trip.
/**:
  ros__parameters:
    arms:
      - north via 3,0
      - middle via 3,2
      - south via 3,5
    agent: ucb
    alpha: 0.9  # Travel times vary little, so the latest counts for nearly all.
    steps: 14
    base: sim
    world: routes
    changes: routes
    scan_rate: 5.0
