# BWIBot V2, on a Segway RMP base.
# From utexas-bwi/bwi_ros2 (c42b094), segway_rmp_ros2 (b30ca5f) and segbot (1c6cc78).
/**:
  ros__parameters:
    # Covers the outline that its laser filter cuts out. Its move_base footprint needs only 0.35,
    # but the caster swings outside that. Lower this only after measuring your robot.
    robot_radius: 0.43
    clearance: 0.04
    max_speed: 0.5  # The driver's limit is 0.75.
    max_turn_rate: 0.5
    max_acceleration: 1.0
    max_turn_acceleration: 0.785
    pose_source: amcl
    scan_topic: scan  # Not filtered_scan, which reports what is too near as 4.99 m away.
    laser_pose: [0.159, 0.0, 0.0]
    laser_upside_down: true

    # How sim_base imitates it. The rates, beam count and range are our guess.
    odom_rate: 20.0
    scan_rate: 10.0
    stamped_commands: false
    base_timeout: 1.0
    laser_angles: [-1.5, 1.5]
    laser_beams: [480, 480]
    laser_range: [0.02, 20.0]
    laser_dropout: 0.02  # Its driver writes NaN for a beam with no echo.
