"""Bandits at work: comparisons, and all that the bandit nodes do apart from ROS."""
