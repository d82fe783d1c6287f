"""Motion, safety, the step handshake and the simulated base. Nothing here imports ROS."""
