# TurtleBot4 Standard.
# From turtlebot/turtlebot4 (humble, d688175), turtlebot4_robot (jazzy, 629d969), and iRobot's
# create3_docs (53f188f) and create3_sim (jazzy, 7df657e).
/**:
  ros__parameters:
    robot_radius: 0.18  # The bumper's collision mesh reaches 0.178.
    clearance: 0.06
    max_speed: 0.3  # The base's limit is 0.306.
    max_turn_rate: 1.5  # The base's limit is 1.9.
    max_acceleration: 0.9
    max_turn_acceleration: 4.0  # create3_sim allows 7.7.
    pose_source: amcl
    laser_pose: [-0.04, 0.0, 1.5708]
    laser_self_range: 0.16  # The tower's posts stand within 0.14 of the laser.
    # Recorded odometry has gaps of up to 0.299 s, and each command answers a reading.
    pose_timeout: 0.4
    command_timeout: 0.4
    # On Jazzy, enable this topic in turtlebot4_bringup's republisher.yaml.
    hazard_topic: hazard_detection

    # How sim_base imitates it. The scan rate and beam count are our guess.
    odom_rate: 20.0
    scan_rate: 10.0
    stamped_commands: true
    base_timeout: 0.5
    best_effort: true
    laser_beams: [720, 720]
    laser_angles: [-3.1416, 3.1329]
    laser_range: [0.15, 12.0]
