"""`rl-robot report`: run folders as one HTML page, as image files and as an animation."""
