# Three coins, which trade places every 250 pulls.
/**:
  ros__parameters:
    arms:
      - red bernoulli 0.8
      - green bernoulli 0.5
      - blue bernoulli 0.2
    switch_every: 250
