"""The results of the lectures and the textbook, computed through the public API."""
