# Sutton and Barto's exercise 2.5: the means start equal, and each takes a random walk.
/**:
  ros__parameters:
    arms: 10
    spread: 0.0
    drift: 0.01
    steps: 10000
    runs: 500
