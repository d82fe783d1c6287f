"""Curricula: source tasks that lead up to a target task."""
