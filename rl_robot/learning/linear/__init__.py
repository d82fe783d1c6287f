"""Q-functions that are linear in features (Sutton and Barto, chapters 9 to 12)."""
