# A base run by ros2_control's diff_drive_controller, under its usual name.
# From ros-controls/ros2_controllers (jazzy, ed360c9). The controller knows nothing of the body
# or the laser, so copy this file and set robot_radius and laser_pose from your URDF.
/**:
  ros__parameters:
    robot_radius: 0.3
    clearance: 0.06
    max_speed: 0.3
    max_turn_rate: 1.0  # These three are those of ros2_control_demos' DiffBot.
    max_acceleration: 1.0
    max_turn_acceleration: 1.0
    cmd_vel_topic: diff_drive_controller/cmd_vel
    odom_topic: diff_drive_controller/odom
    pose_source: amcl
    laser_pose: [0.0, 0.0, 0.0]

    # How sim_base imitates it. The laser changes its beam count, as an LDS-02 does.
    odom_rate: 50.0
    stamped_commands: true
    base_timeout: 0.5
    laser_beams: [220, 240]
