"""How a bandit is described: its arms, settings, config files and messages."""
