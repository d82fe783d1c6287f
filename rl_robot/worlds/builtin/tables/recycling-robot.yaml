# Sutton and Barto, example 3.3. The book gives no numbers; these have alpha 0.8 and beta 0.4.
gamma: 0.9
start: high
transitions:
  # state, action, next state, reward, chance
  - [high, search, high, 2, 0.8]
  - [high, search, low, 2, 0.2]
  - [high, wait, high, 1, 1]
  - [low, search, low, 2, 0.4]
  - [low, search, high, -3, 0.6]  # The battery ran flat, and the robot was carried back.
  - [low, wait, low, 1, 1]
  - [low, recharge, high, 0, 1]
