"""map-dyna: a model of a floor's doors, pace and slips, and the planner that reads it."""
