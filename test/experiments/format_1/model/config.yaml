/**:
  ros__parameters:
    world: lab
    start:
    - 0.0
    - 0.0
    goal:
    - 20.0
    - 16.0
    prior: lab
    changes: lab
    cell_size: 0.5
    robot_radius: 0.18
    clearance: 0.03
    slip: 0.0
    gamma: 1.0
    actions:
    - moves
    action_seconds: 0.5
    reward: seconds
    agent: map-dyna
    alpha: 1.0
    alpha_half_life: 0.0
    epsilon: 0.0
    planning_steps: 40000
    memory: 200.0
    sight: 3.5
    episodes: 2
    learn: true
    seed: 0
    base: hardware
    patience: 600.0
    max_speed: 0.3
    max_turn_rate: 1.5
    max_acceleration: 1.0
    max_turn_acceleration: 4.0
    reaction_time: 0.2
    obstacle_wait: 1.0
    cmd_vel_topic: cmd_vel
    odom_topic: odom
    scan_topic: scan
    pose_source: odom
    odom_origin:
    - 0.0
    - 0.0
    - 0.0
    map_frame: map
    laser_pose:
    - 0.0
    - 0.0
    - 0.0
    laser_upside_down: false
    laser_self_range: 0.0
    command_timeout: 0.25
    pose_timeout: 0.3
    scan_timeout: 0.5
    max_pose_jump: 0.5
    min_laser_returns: 0.02
    teleop_topic: cmd_vel_teleop
    battery_topic: battery_state
    battery_full: 1.0
    min_battery: 0.15
    max_run_time: 3600.0
    simulator: sim-base
    window: true
    clock_speed: 0.0
    odom_rate: 10.0
    scan_rate: 10.0
    stamped_commands: true
    base_timeout: 0.0
    best_effort: false
    latency: 0.0
    motion_noise: 0.0
    odom_drift: 0.0
    pose_noise: 0.0
    laser_noise: 0.0
    laser_dropout: 0.0
    laser_angles:
    - -3.1416
    - 3.1241
    laser_beams:
    - 360.0
    - 360.0
    laser_range:
    - 0.05
    - 8.0
    laser_zeros: false
