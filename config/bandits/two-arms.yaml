# The rare jackpot is worth less: 0.5 a pull, against 0.6.
/**:
  ros__parameters:
    arms:
      - steady pays 1 at 0.6
      - jackpot pays 50 at 0.01
