"""Agents, exact solving and the training loop."""
