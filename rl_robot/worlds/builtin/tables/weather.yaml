# A Markov chain with numbers of our own.
start: sunny
chain:
  # state, next state, chance
  - [sunny, sunny, 0.8]
  - [sunny, rainy, 0.2]
  - [rainy, sunny, 0.6]
  - [rainy, rainy, 0.4]
