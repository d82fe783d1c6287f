"""Reading run folders, which may be in use: nothing here writes, locks, or loads a user's code."""
