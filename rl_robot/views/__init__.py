"""Text and pictures of worlds, policies and progress."""
