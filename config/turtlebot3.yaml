# TurtleBot3 Burger with the LDS-01 or LDS-02. It never stops by itself.
# From ROBOTIS-GIT/turtlebot3 (jazzy, 1f67e8d), its OpenCR firmware and its laser drivers.
/**:
  ros__parameters:
    robot_radius: 0.125  # Covers the URDF's collision box. Nav2's 0.10 does not.
    clearance: 0.06
    max_speed: 0.2  # The firmware's limit is 0.211.
    max_turn_rate: 2.0  # The firmware's limit is 2.6.
    max_acceleration: 1.0  # No physical figure is published. Its Nav2 config allows 3.0.
    max_turn_acceleration: 3.2
    pose_source: amcl
    laser_pose: [-0.032, 0.0, 0.0]
    scan_timeout: 0.6  # The laser turns five times a second.
    battery_full: 100.0

    # How sim_base imitates it, with the LDS-01.
    odom_rate: 20.0
    scan_rate: 5.0
    stamped_commands: true
    base_timeout: 0.0
    best_effort: true
    laser_angles: [0.0, 6.2657]
    laser_beams: [360, 360]
    laser_range: [0.12, 3.5]
    laser_zeros: true
