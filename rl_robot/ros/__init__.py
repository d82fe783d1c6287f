"""The nodes and the wire format: the only place that imports ROS."""
