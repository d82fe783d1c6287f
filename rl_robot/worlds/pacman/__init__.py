"""Pac-Man: our own mazes and rules."""
