# Sutton and Barto's 10-armed testbed: means from N(0, 1), and rewards from N(mean, 1).
/**:
  ros__parameters:
    arms: 10
    payout: gaussian
