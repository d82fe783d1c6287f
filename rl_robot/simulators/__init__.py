"""What turtlesim and Gazebo need that is not ROS: their programs, worlds and drawings."""
