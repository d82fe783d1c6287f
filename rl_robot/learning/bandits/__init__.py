"""Bandit agents (Sutton and Barto, chapter 2)."""
