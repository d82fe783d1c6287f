# Obstacle avoidance from the laser alone: drive as far as possible, and never get blocked.
# The state knows no map, so what is learned in one world serves in any other.
/**:
  ros__parameters:
    base: sim
    world: rooms
    start: [2, 2]
    # The first edge of each sector is about where the guard stops this robot.
    state:
      - laser -100 to -25 at 0.26 0.5
      - laser -25 to 25 at 0.3 0.55 1.0
      - laser 25 to 100 at 0.26 0.5
      - blocked
    actions:
      - ahead 0.2 0
      - bear-left 0.12 0.8
      - bear-right 0.12 -0.8
      - spin 0 1.2
    action_seconds: 0.5
    reward: distance
    agent: dyna-q  # With no geometry, map-dyna would try every blocked action five times.
    gamma: 0.9
    reset: stay
    max_episode_steps: 100
    episodes: 30
