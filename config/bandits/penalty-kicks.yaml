# A right-footed kicker, with each aim's chance of being on target. The keeper dives where
# the last ten or so kicks went, so the best aim stops being the best once it is a habit.
/**:
  ros__parameters:
    arms:
      - left bernoulli 0.95
      - centre bernoulli 0.8
      - right bernoulli 0.7
    keeper: 0.1
