"""What the robot can do: maps, cells, and the finite MDP that they make."""
